"""Values as bytes, for the cache and for the way back from a worker."""

import json
from functools import cache
from typing import Any

import msgspec

_encode = msgspec.msgpack.Encoder(enc_hook=str).encode  # the hook is for subclasses of `str`
_decoder = cache(msgspec.msgpack.Decoder)
_AS_JSON = b"\xc1"  # the one byte that MessagePack never uses


def encoded(value: object) -> bytes:
    try:
        return _encode(value)
    except (UnicodeEncodeError, OverflowError):  # names that are not Unicode, and huge numbers
        return _AS_JSON + json.dumps(msgspec.to_builtins(value, enc_hook=str)).encode()


def decoded(data: bytes, kind: Any = Any) -> Any:
    """A value of this type. Without one, each sequence or record comes back as a list."""
    if data.startswith(_AS_JSON):
        return msgspec.convert(json.loads(data[1:]), kind)
    return _decoder(kind).decode(data)
