"""The policy takes all that it took, and the stored policies use all of that."""

import json
import tomllib

from released.schemas import facts
from released.stored import FIRST


def test_every_key_type_value_and_default_is_still_there(release, workspace):
    result = workspace.run("schema")
    assert result.exit_code == 0
    assert facts(release.json("schema.json")) - facts(json.loads(result.stdout)) == set()


def test_no_released_table_demands_another_key(release, workspace):
    old, new = facts(release.json("schema.json")), facts(json.loads(workspace.run("schema").stdout))
    tables = {path for path, _, _ in old}
    assert [fact for fact in new - old if fact[1] == "required" and fact[0] in tables] == []


def used(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield path, "key", key
            if path == ".subtree":
                yield from used(inner)
            else:
                yield from used(inner, f"{path}.{key}")
                yield from used(inner, f"{path}.*")
    elif isinstance(value, list):
        for item in value:
            yield from used(item, f"{path}[]")
    else:
        yield path, "value", value


def test_the_stored_policies_use_every_key_value_and_preset():
    policies = [tomllib.loads(path.read_text()) for path in FIRST.folder.rglob("*.toml")]
    wanted = {fact for fact in facts(FIRST.json("schema.json")) if fact[1] in ("key", "value")}
    assert {(".forbid[]", "key", "except"), (".umbrellas.*", "value", "prefer")} <= wanted
    wanted |= {(".extends[]", "value", name) for name in ("rules_py", "rules_python", "tensorflow")}
    assert wanted - {fact for policy in policies for fact in used(policy)} == set()
