"""`map_kind` and `alias_kind`, which name the macros that stand for the stock rules."""

from collections.abc import Mapping

from buildgen._bazel.label import absolute
from buildgen._policy.gazelle.state import ROLES, State
from buildgen._policy.gazelle.values import LABEL, UnsupportedError, identifier, valid
from buildgen._policy.layers import Settings, merged
from buildgen._policy.patterns import escaped

_PROTO = "py_proto_library"


def aliased_kind(name: str, kind: str, state: State) -> Settings:
    if kind == _PROTO:
        return {"macros": [_proto_macro(name)]}
    role = dict(state.macros).get(kind)
    return {"macros": [{"name": identifier(name), "role": role}]} if role else {}


def mapped_kind(kind: str, name: str, load: str, folder: str, state: State) -> Settings:
    """A macro may be mapped in turn, before or after a stock rule is mapped to it."""
    mappings = {**state.mappings, kind: (name, absolute(load, folder))}
    settings: Settings = {}
    for stock in (*ROLES, _PROTO):
        if kind in (chain := _chain(stock, mappings)):
            settings = merged(settings, _replacing(chain, *mappings[chain[-1]], folder, state))
    state.mappings = mappings
    return settings


def _chain(kind: str, mappings: Mapping[str, tuple[str, str]]) -> list[str]:
    """The kinds that give way, one to the next. A kind may be mapped to a namesake."""
    chain: list[str] = []
    while kind in mappings and chain[-1:] != [kind]:
        if kind in chain:
            raise UnsupportedError(f"it closes a loop: {' -> '.join((*chain, kind))}")
        chain.append(kind)
        kind = mappings[kind][0]
    return chain


def _replacing(chain: list[str], name: str, load: str, folder: str, state: State) -> Settings:
    macro = {"name": identifier(name), "load": valid(LABEL, load)}
    if chain[0] == _PROTO:
        # The first entry is for calls that load it from elsewhere.
        macros = [_proto_macro(name), _proto_macro(name) | macro]
        return {"macros": macros, "generate": {"proto_macro": name}}
    role, files = ROLES[chain[0]], [f"/{escaped(folder)}/"] if folder else []
    state.macros += ((name, role),)
    return {
        "macros": [macro | {"role": role}],
        "generate": {"rules": [{"files": files, "macro": name, "role": role, "replaces": chain}]},
    }


def _proto_macro(name: str) -> Settings:
    return {"name": identifier(name), "provides": ["{deps.srcs}_pb2"]}
