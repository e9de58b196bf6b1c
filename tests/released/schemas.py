"""Flattens the policy's JSON Schema, so that the names of its definitions do not matter."""

import json


def facts(schema):
    """A set of (dotted key, kind, value). `[]` is an item of a list, and `*` any key."""
    return set(_facts(schema, schema["$defs"], "", ()))


def _facts(node, definitions, path, within):
    if name := node.get("$ref", "").rpartition("/")[2]:
        if name in within:  # `subtree` holds a policy again
            yield path, "type", "object"
        else:
            yield from _facts(definitions[name], definitions, path, (*within, name))
    if "type" in node:
        yield path, "type", node["type"]
    if "default" in node:
        yield path, "default", json.dumps(node["default"])
    yield from ((path, "value", value) for value in node.get("enum", ()))
    yield from ((path, "value", value) for key, value in node.items() if key == "const")
    yield from ((path, "key", key) for key in node.get("properties", ()))
    yield from ((path, "key", key) for key in node.get("propertyNames", {}).get("enum", ()))
    yield from ((path, "required", key) for key in node.get("required", ()))

    inner = [(path, choice) for choice in node.get("anyOf", ())]
    inner += [(f"{path}.{key}", value) for key, value in node.get("properties", {}).items()]
    inner += [(f"{path}[]", node.get("items")), (f"{path}.*", node.get("additionalProperties"))]
    for inner_path, inner_node in inner:
        if isinstance(inner_node, dict):
            yield from _facts(inner_node, definitions, inner_path, within)
