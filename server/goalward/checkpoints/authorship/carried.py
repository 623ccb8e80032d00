"""Following what the user has not committed into the files that the agent moved or copied it to."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from goalward.checkpoints.contents.entry import Entry
from goalward.checkpoints.contents.lines import LineReader, Lines
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.labels import Step

_BY_PROGRAMS = ("reproduced", "hooked", "output", "ticked", "pulled")
_ROOM = 8 * 1024 * 1024  # of the user's untouched files, only this much is compared line by line
# Two people may write the same short line by chance. A match of this many characters is no coincidence.
_LONG_LINE, _OWN_FILE, _EDIT = 30, 8, 60


@dataclass
class _Theirs:
    """What one file holds that is the user's and is not committed."""

    path: str
    tracked: bool
    lines: set[bytes] = field(default_factory=set)
    oids: set[str] = field(default_factory=set)  # its versions, if the whole file is the user's


@dataclass
class Carried:
    """The user's lines that are in a file or were moved into it.

    `whole` has the ids of whole files of theirs.
    """

    lines: set[bytes] = field(default_factory=set)
    whole: set[str] = field(default_factory=set)

    def is_in(self, entry: Entry, added: Lines) -> bool:
        return entry.oid in self.whole or not self.lines.isdisjoint(added)


def carried_over(
    objects: Objects,
    steps: Sequence[Step],
    own: Collection[int],
    start: Mapping[str, Entry],
    committed: Mapping[str, Entry],
) -> dict[str, Carried]:
    """`start` has the files that held uncommitted work when the steps began, and `committed` their versions
    in git.
    """
    now: dict[str, Entry | None] = {**start, **{step.path: step.after for step in steps}}
    compared = [*_smallest(start.values()), *committed.values(), *(e for s in steps for e in s.change[1:])]
    lines = LineReader(objects, compared)
    theirs: dict[str, _Theirs] = {}
    holders: dict[bytes, set[str]] = {}  # which of the user's files hold each line, and each blob id

    def note(path: str, before: Entry | None, after: Entry) -> None:
        file = theirs.setdefault(path, _Theirs(path, path in committed))
        new = lines(after).keys() - lines(before).keys() - lines(committed.get(path)).keys()
        file.lines |= new
        if not file.tracked and (before is None or before.oid in file.oids):
            file.oids.add(after.oid)
            new.add(after.oid.encode())
        for key in new:
            holders.setdefault(key, set()).add(path)

    for path, entry in start.items():
        note(path, None, entry)
    found: dict[str, Carried] = {}
    repeated: dict[str, set[bytes]] = {}
    agents: set[str] = set()  # what the user copies from the agent's work stays the agent's
    for step in steps:
        if not (step.after and step.after.oid):
            continue
        if step.id not in own:
            if step.reason not in _BY_PROGRAMS and step.after.oid not in agents:
                note(step.path, step.before, step.after)
            continue
        agents.add(step.after.oid)
        if here := theirs.get(step.path):  # the agent may write a line of the user's a second time
            repeated.setdefault(step.path, set()).update(
                here.lines & (lines(step.after) - lines(step.before)).keys() & lines(step.before).keys()
            )
        gained = lines(step.after).keys() - lines(step.before).keys()
        sources = {path for key in (*gained, step.after.oid.encode()) for path in holders.get(key, ())}
        for source in (theirs[path] for path in sources - {step.path}):
            left = now[source.path]
            if step.after.oid in source.oids and (step.after.size or _was_moved(source, left, step)):
                found.setdefault(step.path, Carried()).whole.add(step.after.oid)
            if _came_from(source, lines(left), gained):
                found.setdefault(step.path, Carried()).lines |= source.lines & gained
    for path, file in theirs.items():
        carried = found.setdefault(path, Carried())
        carried.lines |= file.lines - repeated.get(path, set())
        carried.whole |= file.oids
    return found


def _was_moved(source: _Theirs, left: Entry | None, step: Step) -> bool:
    """All empty files are alike, so only the name can tell."""
    return left is None and source.path.rpartition("/")[2] == step.path.rpartition("/")[2]


def _came_from(source: _Theirs, left: Lines, gained: set[bytes]) -> bool:
    gone = source.lines - left.keys()
    if (moved := gone & gained) and (2 * len(moved) >= len(gone) or max(map(len, moved)) >= _LONG_LINE):
        return True
    copied = source.lines & gained
    is_much = sum(map(len, copied)) >= (_EDIT if source.tracked else _OWN_FILE)
    has_the_rest = source.tracked and 2 * len(left.keys() & gained) > len(left) > len(copied)
    return 10 * len(copied) >= 9 * len(source.lines) and (is_much or has_the_rest)


def _smallest(entries: Collection[Entry]) -> Iterator[Entry]:
    room = _ROOM
    for entry in sorted(entries, key=lambda entry: entry.size):
        if (room := room - entry.size) >= 0:
            yield entry
