"""Values as JSON. A field that is absent takes its default, so adding one needs no migration.

The text is written and read by `json`, since msgspec refuses the lone surrogates of a path that is not UTF-8.
"""

import json
import os
from typing import TypeVar

import msgspec

T = TypeVar("T")


def encode(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath), separators=(",", ":"))


def decode(text: str, kind: type[T]) -> T:
    return structured(json.loads(text), kind)


def structured(record: object, kind: type[T]) -> T:
    """Raises ValueError if the record is not of that kind. The hook makes paths."""
    return msgspec.convert(record, kind, strict=False, dec_hook=lambda made, text: made(text))
