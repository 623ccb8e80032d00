"""Keeping the judge's key out of whatever is stored or sent."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from goalward.processes.printed import redacted

T = TypeVar("T")


def scrubbed(value: T, secrets: Sequence[str]) -> T:
    """A copy of a text, tuple or Struct with every secret in it replaced, at any depth."""
    return cast(T, _scrub(value, secrets)) if secrets else value


def _scrub(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, str):
        return redacted(value, secrets)
    if isinstance(value, tuple):
        return tuple(_scrub(item, secrets) for item in value)
    if isinstance(value, Struct):
        return structs.replace(
            value, **{name: _scrub(item, secrets) for name, item in structs.asdict(value).items()}
        )
    return value
