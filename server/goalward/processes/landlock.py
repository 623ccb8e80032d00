"""Linux's Landlock, with which a process can give up the right to write outside some folders."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_OLDEST_VERSION = 3  # Linux 6.2. Before it, a file could still be truncated.
_CHANGE_FILE = 1 << 1 | 1 << 14  # write and truncate
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))  # remove, make and move every kind of entry


@cache
def available() -> bool:
    return sys.platform == "linux" and _call(_CREATE_RULESET, None, 0, _ASK_VERSION) >= _OLDEST_VERSION


@contextmanager
def writing_only_in(places: Iterable[Path]) -> Iterator[Callable[[], None]]:
    """Gives the function that a child calls before it starts its program. Raises OSError."""
    handled = struct.pack("=Q", _CHANGE_FILE | _CHANGE_FOLDER)
    ruleset = _checked(_call(_CREATE_RULESET, handled, len(handled), 0))

    def confine() -> None:
        _checked(_libc().prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))))
        _checked(_call(_RESTRICT_SELF, ruleset, 0))

    try:
        for place in places:
            with suppress(OSError):  # a place that is not there needs no rule
                _allow(ruleset, place)
        yield confine
    finally:
        os.close(ruleset)


def _allow(ruleset: int, place: Path) -> None:
    assert sys.platform == "linux"
    opened = os.open(place, os.O_PATH | os.O_NOFOLLOW)
    try:
        access = _CHANGE_FILE | _CHANGE_FOLDER * stat.S_ISDIR(os.fstat(opened).st_mode)
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, opened), 0)
    finally:
        os.close(opened)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(*arguments: int | bytes | None) -> int:
    return int(
        _libc().syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    )


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
