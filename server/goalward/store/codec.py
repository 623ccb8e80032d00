"""Dataclasses as JSON. A field that is absent takes its default, so adding one needs no migration."""

import functools
import json
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import cattrs

T = TypeVar("T")


def encode(value: object) -> str:
    return json.dumps(value, default=vars, separators=(",", ":"))


def decode(text: str, kind: type[T]) -> T:
    return structured(json.loads(text), kind)


def structured(record: object, kind: type[T]) -> T:
    return _converter().structure(record, kind)


@functools.cache
def _converter() -> "cattrs.BaseConverter":
    # Imported late, so that a folder with no goal never pays for it.
    import cattrs

    return cattrs.BaseConverter()
