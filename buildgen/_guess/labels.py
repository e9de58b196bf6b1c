"""What the name of a label suggests: the library that it wraps, or the file that it makes."""

import re
from functools import cache

from buildgen._guess.known_wheels import NAMESPACES

_ANY_WORD = r"[^\W_]+"


def library_name(module: str) -> str:
    """`numpy` for `numpy.linalg`, but `protobuf` for `google.protobuf.text_format`."""
    parts = module.split(".")
    depth = 0
    while depth + 1 < len(parts) and ".".join(parts[: depth + 1]) in NAMESPACES:
        depth += 1
    return parts[depth].lower()


def bears_name(label: str, name: str) -> bool:
    return _words(name) in _words(label) and bool(name.strip("_"))


def may_name_output(text: str, stem: str) -> bool:
    """Whether a macro could derive a file's stem from this argument: one is within the other."""
    name = re.split("[/:]", text)[-1].partition(".")[0]
    first, second = _words(stem, _ANY_WORD), _words(name, _ANY_WORD)
    return first in second or second in first


def holds_others_code(path: str) -> bool:
    return not {"third_party", "vendor", "external"}.isdisjoint(path.split("/"))


def is_protoc_output(path: str) -> bool:
    return path.endswith(("_pb2.py", "_pb2_grpc.py"))


def is_protoc_module(module: str) -> bool:
    return module.endswith("_pb2")


def may_build_proto(target_name: str, module: str) -> bool:
    return is_protoc_module(module) and "proto" in target_name


def base_name(module: str) -> str:
    """Without the marks of generated code: `cart` for `cart_pb2_grpc` and for `gen_cart`."""
    return module.removesuffix("_grpc").removesuffix("_pb2").removeprefix("gen_")


@cache
def _words(text: str, word: str = "[a-z0-9]+") -> str:
    return f" {' '.join(re.findall(word, text.lower()))} "
