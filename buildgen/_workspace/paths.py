"""Workspace-relative paths: plain strings with `/`, where the root is ""."""


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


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


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path
