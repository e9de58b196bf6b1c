"""Tells the `__init__.py` that a target lists under `generate.include_init` from its own files."""

from buildgen._plan.draft import Draft
from buildgen._plan.naming import is_named_after, preferred_name
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join


def init_to_include(draft: Draft, package: str) -> str:
    """Empty unless policy asks for it. The file need not exist."""
    generate = draft.policy(package).generate
    return join(package, "__init__.py") if generate.include_init and generate.mode == "file" else ""


def included_init(draft: Draft, target: Target) -> str:
    """Empty if it lists none, or if it is the library of that file."""
    init, files = init_to_include(draft, target.package), target.sources + target.absent
    if init not in files or len(files) == 1 or target.role == "test":
        return ""
    generate, name = draft.policy(target.package).generate, target.rule.name
    namesakes = [path for path in files if is_named_after(generate, name, path)]
    is_its_own = namesakes == [init] or name == preferred_name(generate, init, "library")
    return "" if target.role == "library" and is_its_own else init


def is_blank(draft: Draft, init: str) -> bool:
    """Gazelle includes a file that holds anything at all, if only a licence."""
    return draft.index.is_empty_init(init) and not draft.index.facts.text_of_source(init)
