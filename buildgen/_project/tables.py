"""Looks into TOML tables, in which any value may be absent or of another type."""

from collections.abc import Iterator
from typing import Any

from buildgen._characters import parse_failure


def read_toml(data: bytes) -> dict[str, Any]:
    """Raises ValueError or RecursionError."""
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise ValueError(parse_failure(error, data)) from error


def values_at(value: object, *keys: str) -> Iterator[object]:
    """A key `*` stands for every item of a list, or every value of a table."""
    if not keys:
        yield value
    elif keys[0] == "*" and isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from values_at(item, *keys[1:])
    elif isinstance(value, dict) and keys[0] in value:
        yield from values_at(value[keys[0]], *keys[1:])


def strings_at(value: object, *keys: str) -> list[str]:
    return [x for x in values_at(value, *keys) if isinstance(x, str)]


def string_at(value: object, *keys: str) -> str:
    return next(iter(strings_at(value, *keys)), "")


def table_at(value: object, *keys: str) -> dict[str, object]:
    return next((x for x in values_at(value, *keys) if isinstance(x, dict)), {})
