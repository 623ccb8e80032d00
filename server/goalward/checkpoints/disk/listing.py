"""The workspace as last seen."""

import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from goalward.checkpoints.contents.entry import Change, Entry

UNSURE = 0  # a stamp that matches nothing, so that the path is read again


@dataclass
class Listing:
    """The watched entries of one folder. Columns are much quicker to store than an object for each file."""

    stamp: int = UNSURE  # a hash of the folder's own times and of all names in it, watched or not
    names: list[str] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)  # a hash of each entry's vitals
    modes: list[int] = field(default_factory=list)
    oids: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # only their names; a folder's ends in a slash

    @classmethod
    def of(cls, stamp: int, rows: Sequence[tuple[str, int, int, str, int]], ignored: list[str]) -> "Listing":
        listing = cls(stamp, *map(list, zip(*rows, strict=True)))
        listing.ignored = ignored
        return listing

    @classmethod
    def unpack(cls, names: bytes, oids: str, numbers: bytes, others: bytes = b"") -> "Listing":
        stamp, *rest = struct.unpack(f"<{len(numbers) // 8}q", numbers)
        ignored = os.fsdecode(others).split("\0") if others else []
        if not rest:
            return cls(stamp, ignored=ignored)
        count = len(rest) // 3
        stamps, modes, sizes = rest[:count], rest[count : 2 * count], rest[2 * count :]
        return cls(stamp, os.fsdecode(names).split("/"), stamps, modes, oids.split("/"), sizes, ignored)

    def pack(self) -> tuple[bytes, str, bytes, bytes]:
        numbers = [self.stamp, *self.stamps, *self.modes, *self.sizes]
        return (
            os.fsencode("/".join(self.names)),
            "/".join(self.oids),
            struct.pack(f"<{len(numbers)}q", *numbers),
            os.fsencode("\0".join(self.ignored)),
        )

    @cached_property
    def folders(self) -> list[str]:
        return [name for name, oid in zip(self.names, self.oids, strict=True) if not oid]

    def by_name(self) -> dict[str, Entry]:
        return dict(zip(self.names, map(Entry, self.modes, self.oids, self.sizes), strict=True))


Snapshot = dict[str, Listing]  # by the folder's prefix


def changes_between(prefix: str, old: Listing, new: Listing) -> list[Change]:
    if (old.names, old.modes, old.oids) == (new.names, new.modes, new.oids):
        return []
    before, after = old.by_name(), new.by_name()
    names = (name for name in before | after if before.get(name) != after.get(name))
    return [Change(prefix + name, before.get(name), after.get(name)) for name in names]


def split_path(path: str) -> tuple[str, str]:
    cut = path.rfind("/") + 1
    return path[:cut], path[cut:]
