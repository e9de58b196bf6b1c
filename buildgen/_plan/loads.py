"""The names by which BUILD files call what they load."""

import re
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildgen._bazel.edits import AddLoad

if TYPE_CHECKING:
    from buildgen._plan.draft import Draft


class Loads:
    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self.bindings = cache(self._bindings)

    def _bindings(self, name: str) -> dict[str, tuple[str, str]]:
        """File and symbol by name. Native rules and variables hold their names too."""
        package = self._draft.package(name)
        bound = dict.fromkeys(package.variables, ("", ""))
        bound |= {rule.kind: (rule.load, rule.symbol) for rule in package.rules}
        return bound | {x.name: (x.label, x.symbol) for x in package.loads}

    def name(self, package: str, load: str, symbol: str) -> str:
        """The name for a symbol, which is loaded if need be."""
        bound = self.bindings(package)
        if known := next((name for name, held in bound.items() if held == (load, symbol)), None):
            return known
        source = re.sub(r"\W", "_", re.split(r"[/:.]", load.lstrip("@/:"))[0]).strip("_0123456789")
        aliases = (f"{source}_{symbol}{n if n > 1 else ''}".lstrip("_") for n in count(1))
        is_free = symbol not in bound or not load
        name = symbol if is_free else next(alias for alias in aliases if alias not in bound)
        self._bind(package, name, load, symbol)
        return name

    def take_over(self, package: str, load: str, symbol: str) -> str:
        """Give a symbol its own name, from which every rule that has it is being converted."""
        draft, bound = self._draft, self.bindings(package)
        if bound.get(symbol) == (load, symbol):
            return symbol
        written = {x.name for x in draft.package(package).loads}
        for alias in [x for x, held in bound.items() if held == (load, symbol)]:
            if alias not in written:  # new rules took it a moment ago
                del bound[alias]
                draft.withdraw_edit(package, AddLoad(load, symbol, alias))
                for rule in list(draft.index.packages.rules(package).values()):
                    if rule.kind == alias:
                        draft.change_kind(f"//{package}:{rule.name}", replace(rule, kind=symbol))
        self._bind(package, symbol, load, symbol)
        return symbol

    def _bind(self, package: str, name: str, load: str, symbol: str) -> None:
        self.bindings(package)[name] = (load, symbol)
        if load:
            self._draft.edit_file(package, AddLoad(load, symbol, name))
