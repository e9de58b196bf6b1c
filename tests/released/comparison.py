"""Tells whether a program that read a released JSON document can read today's."""

WORDING = {"message", "details", "remedy", "note", "notes", "text"}


def breaks(old, new, path=""):
    """The places where a field is lost, retyped or changed."""
    if type(old) is not type(new):
        return [f"{path}: {old!r} became {new!r}"]
    if isinstance(old, dict):
        return [each for key in old for each in _of_field(old, new, key, f"{path}.{key}")]
    if isinstance(old, list) and len(old) == len(new):
        pairs = enumerate(zip(old, new, strict=True))
        return [each for index, pair in pairs for each in breaks(*pair, f"{path}[{index}]")]
    return [] if old == new else [f"{path}: {old!r} became {new!r}"]


def _of_field(old, new, key, path):
    if key not in new:
        return [f"{path}: lost"]
    was, now = old[key], new[key]
    if _may_vary(old, key, path):
        is_alike = type(was) is type(now) and _holds_only_text(now)
        return [] if is_alike else [f"{path}: {was!r} became {now!r}"]
    if path.endswith(".driver.rules") and isinstance(now, list):  # SARIF's list of codes may grow
        was, now = ({rule.get("id"): rule for rule in rules} for rules in (was, now))
    return breaks(was, now, path)


def _may_vary(table, key, path):
    return (
        (key in WORDING and not isinstance(table[key], dict))  # SARIF's `message` is a table
        or path.endswith(".driver.version")
        or (key == "line" and table.get("path", "").startswith("preset:"))
    )


def _holds_only_text(value):
    return not isinstance(value, list) or all(isinstance(line, str) for line in value)
