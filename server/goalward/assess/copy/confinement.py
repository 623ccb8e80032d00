"""Where a check or a reviewer that runs in a copy may write."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

# Compilers and package managers keep caches and locks here, and some cannot run without.
_IN_THE_HOME = (
    *(".cache", ".npm", ".m2", ".gradle", ".ivy2", ".sbt", ".nuget", ".dotnet", "go/pkg"),
    *(f".cargo/{name}" for name in ("registry", "git", ".package-cache", ".global-cache")),
)
_NAMED_BY = ("XDG_CACHE_HOME", "GOCACHE", "GOMODCACHE", "CARGO_HOME", "GRADLE_USER_HOME", "UV_CACHE_DIR")


def writable(scratch: Path, protected: Collection[Path]) -> list[Path]:
    """The copy, devices, temporary folders and caches, less the `protected` places that lie in those."""
    home = Path.home().resolve()
    caches = [*(home / name for name in _IN_THE_HOME), *map(Path, filter(None, map(os.getenv, _NAMED_BY)))]
    places = [*map(Path, {"/dev", "/tmp", "/var/tmp", tempfile.gettempdir()}), *caches]
    return [scratch, *(part for place in places for part in _around(place.resolve(), {home, *protected}))]


def all_but(protected: Collection[Path]) -> list[Path]:
    """Everywhere except the `protected` places. For an agent, which keeps its state in unknown places."""
    return list(_around(Path("/"), {place.resolve() for place in protected}))


def _around(place: Path, protected: Collection[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a protected place is allowed entry by entry."""
    inside = [each for each in protected if each.is_relative_to(place)]
    if not inside:
        yield place
    elif place not in inside:
        with suppress(OSError):
            for entry in place.iterdir():
                yield from _around(entry, inside)
