"""The names by which BUILD files call what they load."""

import re
from itertools import count

from buildgen._bazel.edits import AddLoad
from buildgen._plan.draft import Draft


class Loads:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._bound: dict[str, dict[str, tuple[str, str]]] = {}

    def bindings(self, name: str) -> dict[str, tuple[str, str]]:
        """File and symbol by name. Native rules and variables hold their names too."""
        if name not in self._bound:
            package = self._draft.package(name)
            bound = dict.fromkeys(package.variables, ("", ""))
            bound |= {rule.kind: (rule.load, rule.symbol) for rule in package.rules}
            self._bound[name] = bound | {x.name: (x.label, x.symbol) for x in package.loads}
        return self._bound[name]

    def name(self, package: str, load: str, symbol: str, *, take_over: bool = False) -> str:
        """The name for a symbol, which is loaded if need be. With `take_over`, its own name."""
        bound = self.bindings(package)
        if known := next((name for name, held in bound.items() if held == (load, symbol)), None):
            return known
        source = re.sub(r"\W", "_", re.split(r"[/:.]", load.lstrip("@/:"))[0]).strip("_0123456789")
        names = (f"{source}_{symbol}{n if n > 1 else ''}".lstrip("_") for n in count(1))
        is_free = symbol not in bound or take_over or not load
        name = symbol if is_free else next(name for name in names if name not in bound)
        bound[name] = (load, symbol)
        if load:
            self._draft.edit_file(package, AddLoad(load, symbol, name))
        return name
