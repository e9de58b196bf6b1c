"""Checks a policy file against the schema. Only this module needs pydantic."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from buildgen._characters import note_on
from buildgen._errors import BuildgenError
from buildgen._policy.schema import Policy, Table
from buildgen._policy.values import value_problems
from buildgen._project.tables import read_toml

_POLICY = TypeAdapter(Policy)
_TYPE_NAMES = re.compile(r"(str|int|bool|list\[.*|dict\[.*|literal\[.*|\[key\])")


def json_schema() -> dict[str, Any]:
    # Only here, since reading the descriptions from the source would slow every cold run.
    Table.__pydantic_config__["use_attribute_docstrings"] = True
    schema = TypeAdapter(Policy).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def validated(path: str, data: bytes) -> dict[str, Any]:
    try:
        settings = read_toml(data)
        # Strict JSON mode reads tables as dataclasses, yet refuses "yes" for true.
        # JSON has no dates, so a fraction stands in: no key takes either.
        policy = _POLICY.validate_json(json.dumps(settings, default=lambda _: 0.5), strict=True)
    except ValidationError as error:
        problems = list(_schema_problems(error.errors()))
    except (ValueError, RecursionError) as error:
        raise BuildgenError(f"{path}: not valid TOML: {error}") from error
    else:
        problems = list(value_problems(policy))
    if problems:
        lines = (f"{path}: {key}: {problem}{note_on(key, 'the key')}" for key, problem in problems)
        raise BuildgenError("\n".join(lines))
    return settings


def _schema_problems(errors: list[ErrorDetails]) -> Iterator[tuple[str, str]]:
    by_key: dict[str, list[str]] = {}
    for error in errors:
        parts = [part for part in error["loc"] if not _TYPE_NAMES.fullmatch(str(part))]
        if error["type"] == "unexpected_keyword_argument":
            parts = list(error["loc"])
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).lstrip(".")
        if error["type"] == "unexpected_keyword_argument" or "[key]" in error["loc"]:
            problem = f"unknown key{_suggestion(parts)}"
        else:
            problem = error["msg"].replace("Input should", "should").replace("an object", "a table")
            problem += note_on(error["input"]) if isinstance(error["input"], str) else ""
        by_key.setdefault(key, []).append(problem)
    return ((key, ", or ".join(problems)) for key, problems in by_key.items())


def _suggestion(parts: list[int | str]) -> str:
    schema = _POLICY.json_schema()

    def followed(node: dict[str, Any]) -> dict[str, Any]:
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    table = followed(schema)
    for part in parts[:-1]:
        inner = table.get("properties", {}).get(part) or table.get("items")
        table = followed(inner or table["additionalProperties"])
    keys = table.get("properties") or table["propertyNames"]["enum"]
    nearest = difflib.get_close_matches(str(parts[-1]), keys, n=1, cutoff=0.5)
    return f"; did you mean `{nearest[0]}`?" if nearest else f"; the keys are {', '.join(keys)}"
