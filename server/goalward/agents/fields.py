"""Reading an agent's JSON.

Agents add to the protocol and run ahead of it, so messages are not validated against its schema: a
field of an unexpected type counts as absent.
"""

import sys
from typing import Any

Json = dict[str, Any]


def field(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> str:
    found = field(value, *keys)
    # JSON can carry half a surrogate pair, which could be neither stored nor printed.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def number(value: object, *keys: str) -> float | None:
    """Only one that can be stored as a float, which `true` and an integer of 400 digits cannot."""
    found = field(value, *keys)
    if isinstance(found, bool) or not isinstance(found, int | float):
        return None
    return found if 0 <= found <= sys.float_info.max else None


def count(value: object, *keys: str) -> int:
    return int(number(value, *keys) or 0)


def items(value: object, *keys: str) -> list[object]:
    found = field(value, *keys)
    return found if isinstance(found, list) else []
