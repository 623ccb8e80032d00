"""Keeping the judge's key out of whatever is stored or sent."""

import dataclasses
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from goalward.processes.printed import redacted

T = TypeVar("T")


def scrubbed(value: T, secrets: Sequence[str]) -> T:
    """A copy of a text, tuple or dataclass with every secret in it replaced, at any depth."""
    return cast(T, _scrub(value, secrets)) if secrets else value


def _scrub(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, str):
        return redacted(value, secrets)
    if isinstance(value, tuple):
        return tuple(_scrub(item, secrets) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(
            value, **{name: _scrub(item, secrets) for name, item in vars(value).items()}
        )
    return value
