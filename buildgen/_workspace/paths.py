"""Workspace-relative paths: plain strings with `/`, where the root is ""."""

import posixpath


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


def imports_entry(package: str, root: str) -> str:
    """The way from a package to an import root, as the `imports` attribute has it."""
    return posixpath.relpath(f"/{root}", f"/{package}")
