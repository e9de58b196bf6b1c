"""Tells links from folders. Windows has junctions too, which Python takes for plain folders."""

import os

HAS_JUNCTIONS = os.name == "nt"
_JUNCTION_TAG = 0xA0000003  # `stat.IO_REPARSE_TAG_MOUNT_POINT`, which only Windows defines


def is_link(path: os.PathLike[str]) -> bool:
    try:
        return os.path.islink(path) or (HAS_JUNCTIONS and _is_junction(os.lstat(path)))
    except OSError:
        return False


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    """This takes no system call: on Windows the status comes with the listing."""
    return entry.is_symlink() or (HAS_JUNCTIONS and _is_junction(entry.stat(follow_symlinks=False)))


def _is_junction(status: os.stat_result) -> bool:
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG
