"""Following a file through the agent's moves, so that its edits can be parted from the user's."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from goalward.checkpoints.contents.entry import Entry
from goalward.checkpoints.contents.lines import most_alike
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.labels import Step


class Move(Struct, frozen=True):
    source: str
    edits: Sequence[tuple[Entry | None, Entry | None]]  # the agent's edits, under all of the file's names

    def applied_to(self, objects: Objects, entry: Entry | None) -> Entry | None:
        """None if an edit collides with someone else's."""
        for before, after in self.edits:
            merge = Merge3(before, after, entry)
            entry, clean = merge_all(objects, [merge])[merge]
            if not clean:
                return None
        return entry


def moves_in(
    objects: Objects, steps: Sequence[Step], own: Collection[int], is_dirty: Callable[[str, Entry], bool]
) -> dict[str, Move]:
    """The agent's moves that may have taken someone else's changes along, by each file's final path.

    `is_dirty` tells whether that version of a file differs from the committed one.
    """
    chains: dict[str, list[Step]] = {}
    for step in steps:
        if step.change.concerns_a_file:
            chains.setdefault(step.path, []).append(step)
    gone = {path: chain for path, chain in chains.items() if chain[-1].id in own and not chain[-1].after}
    shared = {path for path, chain in gone.items() if any(step.id not in own for step in chain)}
    on_the_way = any(gone[path][0].before is None for path in shared)
    arrivals = {
        path: chain[0] for path, chain in chains.items() if chain[0].id in own and not chain[0].before
    }
    found = {}
    for source, chain in gone.items():
        if not (chain[0].before and (on_the_way or source in shared or is_dirty(source, chain[0].before))):
            continue
        path, edits = source, [step.change[1:] for step in chain if step.id in own]
        while path in gone and (last := gone[path][-1]).before:
            name = path.rpartition("/")[2]
            new = {
                other: step.after for other, step in arrivals.items() if step.after and step.turn == last.turn
            }
            namesakes = {other: entry for other, entry in new.items() if other.rpartition("/")[2] == name}
            target = most_alike(objects, last.before, namesakes) or most_alike(objects, last.before, new)
            if target is None:
                break
            path, edits[-1] = target, (last.before, arrivals.pop(target).after)
            edits += [step.change[1:] for step in chains[target][1:] if step.id in own]
        if path not in gone:
            found[path] = Move(source, edits)
    return found
