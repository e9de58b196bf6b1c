"""Gives the native rules `pyi_deps` and `pyi_srcs`."""

def _provide_nothing(_ctx):
    return [DefaultInfo()]

_type_inputs = rule(
    _provide_nothing,
    attrs = {"pyi_deps": attr.label_list(), "pyi_srcs": attr.label_list(allow_files = True)},
)

def with_type_inputs(attrs):
    """Moves both attributes to a target in `data`: Bazel checks them, Python cannot import them."""
    rest = dict(attrs)
    moved = {key: rest.pop(key) for key in ("pyi_deps", "pyi_srcs") if key in rest}
    if any(moved.values()):
        holder = rest["name"] + ".type_inputs"
        _type_inputs(name = holder, testonly = rest.get("testonly"), **moved)
        rest["data"] = [holder] + rest.get("data", [])
    return rest
