"""The directives of rules_python's Gazelle plugin, whose keys start with `python_`."""

from collections.abc import Callable

from buildgen._policy.gazelle.state import SEPARATORS, State
from buildgen._policy.gazelle.values import (
    LABEL,
    LABEL_CONVENTION,
    MODULE,
    UnsupportedError,
    globs,
    one_of,
    valid,
)
from buildgen._policy.layers import Settings
from buildgen._policy.patterns import escaped, rebased
from buildgen._regex import regex
from buildgen._workspace.paths import basename

_BOOLEANS = dict.fromkeys(("true", "t", "1"), True) | dict.fromkeys(("false", "f", "0"), False)
_SWITCHES: dict[str, Callable[[bool], Settings]] = {
    "python_generate_pyi_srcs": lambda on: {"generate": {"pyi_srcs": on}},
    "python_generation_mode_per_file_include_init": lambda on: {"generate": {"include_init": on}},
    "python_generation_mode_per_package_require_test_entry_point": lambda on: {
        "generate": {"group_tests": "with_entry_point" if on else "always"}
    },
    "python_resolve_sibling_imports": lambda on: {"sibling_imports": on},
    "python_include_ancestor_conftest": lambda on: {"conftests": "all" if on else "sibling"},
    "python_validate_import_statements": lambda on: {
        "severity": dict.fromkeys(("unresolved-import", "unowned-import"), "error" if on else "off")
    },
    "python_experimental_allow_relative_imports": lambda on: {},  # these always resolve
}
_NAME = regex(r"[\w.+-]+")


def python_settings(key: str, value: str, folder: str, state: State) -> Settings:
    switch = _BOOLEANS.get(value.lower())
    if switch is not None and key in _SWITCHES:
        return _SWITCHES[key](switch)
    items = [item.strip() for item in value.split(",") if item.strip()]
    match key.removeprefix("python_"):
        case "extension":
            return {"enabled": one_of(value, "enabled", "disabled") == "enabled"}
        case "root":
            state.root, state.default_visibility = folder, (f"//{folder}:__subpackages__",)
            return {"roots": [folder]}
        case "generation_mode":
            one_of(value, "file", "package", "project")
            state.is_per_file, state.is_per_project = value == "file", value == "project"
            mode = "file" if state.is_per_file else "package"
            return {"generate": {"mode": mode} | state.new_packages()}
        case "generate_pyi_deps" if switch is not None:
            state.asks_for_pyi_deps = switch
            return {"pyi_deps": switch}
        case "generate_proto" if switch is not None:
            state.asks_for_protos = switch
            return state.protos()
        case "proto_naming_convention":
            return {"generate": {"proto_name": _name_template(value, "$proto_name$", "{stem}")}}
        case "binary_naming_convention":
            return {"generate": {"main_name": _name_template(value)}}
        case "test_naming_convention":
            return {"generate": {"package_test_name": _name_template(value)}}
        case "test_file_pattern" if items and "/" not in value:
            return {"generate": {"tests": [f"**/{x}" for item in items for x in globs(item)]}}
        case "ignore_files" if items and "/" not in value:
            return {"generate": {"skip": [rebased(escaped(name), folder) for name in items]}}
        case "ignore_dependencies" if items:
            return {"ignore_imports": [valid(MODULE, item) for item in items]}
        case "manifest_file_name" if basename(value) and value.isprintable():
            return {"pip": {"manifest": value}}
        case "label_normalization" if value.lower() in (*SEPARATORS, "none"):
            state.normalization = value.lower()
            return {"pip": {"normalize": state.normalization}}
        case "library_naming_convention":
            state.library_name = _name_template(value)
        case "label_convention" if "{" not in value and value.count(":") <= 1:
            form = value.replace("$distribution_name$", "{name}")
            state.label_convention = valid(LABEL_CONVENTION, form)
        case "default_visibility" if items:
            special = {"NONE": [], "DEFAULT": ["//$python_root$:__subpackages__"]}
            state.default_visibility = _visibility(special.get(value, items), state.root)
        case "visibility" if items:
            state.more_visibility += _visibility(items, state.root)
        case _:
            raise UnsupportedError
    return {}


def _visibility(labels: list[str], root: str) -> tuple[str, ...]:
    return tuple(valid(LABEL, label.replace("$python_root$", root)) for label in labels)


def _name_template(
    convention: str, word: str = "$package_name$", placeholder: str = "{package}"
) -> str:
    valid(_NAME, convention.replace(word, "x"))
    return convention.replace(word, placeholder)
