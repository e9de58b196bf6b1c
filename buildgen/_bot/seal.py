"""Tells the bot's commits from everyone else's.

The last line of the bot's commit holds a hash of all that stands before it: tree, parent, author,
committer, dates and message. An amend or a rebase keeps the author and the message, but cannot keep
that hash true. It guards against accidents, and is no signature.
"""

from hashlib import sha256

_TRAILER = b"\nBuildgen-Seal: "


def seal(commit: bytes) -> bytes:
    return commit + _TRAILER + sha256(commit).hexdigest().encode() + b"\n"


def is_sealed(commit: bytes) -> bool:
    return seal(commit.rpartition(_TRAILER)[0]) == commit
