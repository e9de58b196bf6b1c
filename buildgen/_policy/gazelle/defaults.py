"""Whether Gazelle keeps a workspace's Python, and what it then does unless told otherwise."""

from buildgen._bazel.rules import Directive
from buildgen._policy.gazelle.state import ROLES, State
from buildgen._policy.layers import Settings, merged

# What the plugin did before each of these releases.
_OLDER_DEFAULTS: list[tuple[list[int], Settings]] = [
    ([1, 6], {"sibling_imports": True}),
    ([1, 9], {"conftests": "sibling"}),
    ([2, 1], {"pyi_deps": False, "generate": {"pyi_srcs": False}}),
]


def shows_python(directive: Directive) -> bool:
    """Whether a directive is a sign that Gazelle keeps Python targets."""
    match [directive.key, *directive.value.split()]:
        case ["python_extension", "disabled"]:
            return False
        case ["resolve", "py", *_]:
            return True
        case ["map_kind", kind, *_] | ["alias_kind", _, kind]:
            return kind in ROLES
    return directive.key.startswith("python_")


def defaults(plugin_version: list[int]) -> Settings:
    """What Gazelle does where no directive says otherwise."""
    settings: Settings = {
        "keep_freezes": True,
        "generate": {
            "mode": "package",
            "group_tests": "with_entry_point",
            "test_helpers": ["conftest.py"],
        },
        "visibility": {"new": list(State.default_visibility)},
    }
    for release, older in _OLDER_DEFAULTS:
        if plugin_version and plugin_version < release:
            settings = merged(settings, older)
    return settings
