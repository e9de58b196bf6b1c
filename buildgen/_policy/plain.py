"""Accepts a sound policy file without pydantic, which takes long to load and explains the rest."""

import tomllib
from typing import Any

import msgspec

from buildgen._policy.schema import Policy
from buildgen._policy.values import value_problems


def plainly_valid(data: bytes) -> dict[str, Any] | None:
    """The settings; None leaves the verdict to `validation`."""
    try:
        settings = tomllib.loads(data.decode("utf-8-sig"))
        policy = msgspec.convert(settings, Policy)
        is_valid = _has_known_keys(settings, policy) and not any(value_problems(policy))
    except (ValueError, RecursionError):
        return None
    return settings if is_valid else None


def _has_known_keys(written: Any, read: Any) -> bool:
    """msgspec drops the keys that it does not know, and knows `from` only as `from_`."""
    if isinstance(written, list):
        return all(map(_has_known_keys, written, read))
    if not isinstance(written, dict):
        return True
    known = read if isinstance(read, dict) else vars(read)
    return all(
        key in known and not key.endswith("_") and _has_known_keys(value, known[key])
        for key, value in written.items()
    )
