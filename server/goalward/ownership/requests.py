"""A pause or a stop for a goal that another process owns. It is a file, so no owner can hold it up."""

from collections.abc import Iterator
from pathlib import Path

NAMES = ("pause", "stop")


def store_request(state: Path, goal_id: str, name: str) -> None:
    _file(state, goal_id, name).touch()


def stored_requests(state: Path, goal_id: str) -> list[str]:
    return [name for name in NAMES if _file(state, goal_id, name).exists()]


def take_requests(state: Path, goal_id: str) -> Iterator[str]:
    """Each is removed only after the caller has dealt with it."""
    for name in NAMES:
        if (file := _file(state, goal_id, name)).exists():
            yield name
            file.unlink(missing_ok=True)


def _file(state: Path, goal_id: str, name: str) -> Path:
    return state / "owners" / f"{goal_id}.{name}"
