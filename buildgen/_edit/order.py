"""The orders in which buildifier 8.5 puts strings, attributes, loads and loaded symbols."""

from buildgen._regex import regex

_SORTED_ATTRIBUTES = regex(
    r"(cc_|common_|compile_|exported_|implementation_|java|lib_|module_|private_|proto_|runtime_"
    r"|shared_|similar_|swig)deps|(test_)?(data|deps|srcs|tags)|(default_)?visibility|configs"
    r"|constraints|deps_java|exports|filegroups|files|hdrs|imports|(swig_)?includes|inherits|outs"
    r"|packages|plugin_modules|protos|pubs|resources|tests|tools|to_start_extensions"
)
_ORDER_MATTERS = {("genrule", "srcs"), ("genrule", "outs"), ("cc_embed_data", "srcs")}
_FIRST_ATTRIBUTES = (
    *("name", "gwt_name", "package_name", "visible_node_name", "size", "timeout", "testonly"),
    *("src", "srcdir", "srcs", "out", "outs", "hdrs", "has_services", "include", "of", "baseline"),
)
_LAST_ATTRIBUTES = (
    *("destdir", "exports", "runtime_deps", "deps"),
    *("implementation", "implements", "alwayslink"),
)
_ATTRIBUTE_RANKS = {
    name: rank
    for rank, name in enumerate(
        (*_FIRST_ATTRIBUTES, "", *_LAST_ATTRIBUTES), -len(_FIRST_ATTRIBUTES)
    )
}
_PART_BREAK = "\0"


def is_sorted_attribute(kind: str, attr: str) -> bool:
    return bool(_SORTED_ATTRIBUTES.fullmatch(attr)) and (kind, attr) not in _ORDER_MATTERS


def attribute_key(attr: str) -> tuple[int, str]:
    return _ATTRIBUTE_RANKS.get(attr, 0), attr


def string_key(value: str) -> str:
    """Names, `:local`, `//absolute`, `@external`; then by the parts between `.` and `:`.

    The key is one string, so that the length of a common prefix tells how alike two values are.
    """
    phase = value.startswith(":") + 2 * value.startswith("//") + 3 * value.startswith("@")
    parts = value.replace(".", _PART_BREAK).replace(":", _PART_BREAK)
    return f"{phase}{parts}{_PART_BREAK * 2}{value}"


def symbol_key(name: str, symbol: str) -> tuple[bool, str]:
    return name != symbol, name


def load_key(label: str) -> tuple[bool, str, bool, list[str], str, list[str], str]:
    """Other repositories, then this one, then the package itself."""
    repository, slashes, rest = label.partition("//")
    if slashes:
        package, _, file = rest.partition(":")
    else:
        repository, package, file = "", "", label.lstrip(":")
    return (
        not label.startswith("@"),
        repository.lstrip("@"),
        not slashes,
        package.lower().split("/"),
        package,
        file.lower().split("/"),
        file,
    )
