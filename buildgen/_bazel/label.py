"""Labels. Inside buildgen a label is a string in full form: `//pkg:name` or `@repo//pkg:name`."""

from fnmatch import fnmatchcase

from buildgen._workspace.paths import is_within, join

PUBLIC = "//visibility:public"
PRIVATE = "//visibility:private"
VISIBILITY_NAMES = ("__pkg__", "__subpackages__")


def absolute(text: str, package: str) -> str:
    """The full form of a label that is written as `text` in `package`."""
    if text[:2] == "//" and ":" in text:
        return text
    if text.startswith(("@//", "@@//")):
        text = text.lstrip("@")
    if not text.startswith(("//", "@")):
        return f"//{package}:{text.removeprefix(':')}"
    if ":" in text:
        return text
    if "//" not in text:
        return f"{text}//:{text.lstrip('@')}"
    return f"{text}:{text.rpartition('/')[2]}"


def package_of(label: str) -> str:
    return label.partition("//")[2].partition(":")[0]


def name_of(label: str) -> str:
    return label.partition(":")[2]


def is_external(label: str) -> bool:
    return label.startswith("@")


def without_own_name(label: str, own_prefixes: tuple[str, ...]) -> str:
    """`//a:b` for `@shop//a:b`, if `@shop//` is one of this repository's own prefixes."""
    return label[label.index("//") :] if label.startswith(own_prefixes) else label


def short(label: str) -> str:
    """The form that buildifier leaves: `//a/b` for `//a/b:b`, and `@r` for `@r//:r`."""
    head, _, name = label.partition(":")
    if head == f"@{name}//":
        return f"@{name}"
    return head if name and head.endswith(f"/{name}") and "/" not in name else label


def path_of(label: str) -> str:
    """The path of the file that a label of this workspace names."""
    return join(package_of(label), name_of(label))


def matches(pattern: str, label: str) -> bool:
    """Whether a target pattern covers a label: `//a/...`, `//a:all`, `//a:b`, `@hub//b*`."""
    repository, _, rest = pattern.partition("//")
    if rest.endswith("..."):
        folder = rest.removesuffix("...").rstrip("/")
        return label.startswith(f"{repository}//") and is_within(package_of(label), folder)
    return fnmatchcase(label, absolute(pattern, "").replace(":all", ":*", pattern.endswith(":all")))
