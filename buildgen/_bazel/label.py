"""Labels. Inside buildgen a label is a string in full form: `//pkg:name` or `@repo//pkg:name`."""

PUBLIC = "//visibility:public"
PRIVATE = "//visibility:private"


def absolute(text: str, package: str) -> str:
    """The full form of a label that is written as `text` in `package`."""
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


def short(label: str) -> str:
    """The form that buildifier leaves: `//a/b` for `//a/b:b`, and `@r` for `@r//:r`."""
    head, _, name = label.partition(":")
    if head == f"@{name}//":
        return f"@{name}"
    return head if name and head.endswith(f"/{name}") and "/" not in name else label


def path_of(label: str) -> str:
    """The path of the file that a label of this workspace names."""
    return join(package_of(label), name_of(label))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first, ending with the root."""
    found = [folder]
    while folder:
        folder = parent(folder)
        found.append(folder)
    return found


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    return path[len(folder) + 1 :] if folder else path
