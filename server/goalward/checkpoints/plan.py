"""What undoing some steps would do. Every other step is kept, line by line."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.labels import LABELS, Step, leading
from goalward.checkpoints.merge import Merge3, merge_all
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.totals import rounds
from goalward.checkpoints.writing import EDITED, NO_COPY, on_disk
from goalward.workspace.paths.names import shown

ENTANGLED = "someone else has changed the same lines"
UNSAVED = "has unsaved changes in the editor"
LEFT_OUT = "you left it out"
STRANDED = "is not in any checkpoint, so its folder stays too"
LINES_KEPT = "; the lines that others changed stay"


@dataclass
class Plan:
    moves: list[Change] = field(default_factory=list)  # each from what must be on disk now to what is wanted
    reasons: dict[str, str] = field(default_factory=dict)  # why each is made
    left: dict[str, str] = field(default_factory=dict)  # why each is left alone
    unreached: dict[str, Entry] = field(default_factory=dict)  # the versions that a collision keeps out


def plan_undoing(
    folder: Path,
    objects: Objects,
    log: Iterable[Step],
    undoes: Callable[[Step], bool],
    unsaved: Collection[str],
    keep: Callable[[str], bool],
) -> Plan:
    chains: dict[str, list[Step]] = {}
    for step in log:
        if step.path in chains or undoes(step):
            chains.setdefault(step.path, []).append(step)
    kept = {path: _kept_changes(chain, undoes) for path, chain in chains.items()}
    wanted, entangled = _replayed(objects, {path: chain[0].before for path, chain in chains.items()}, kept)
    plan = Plan()
    for path, chain in chains.items():
        now, first = chain[-1].after, chain[0].before
        move = Change(path, now, first if path in entangled else wanted[path])
        if move.before == move.after:
            continue
        obstacles = {
            LEFT_OUT: keep(path),
            ENTANGLED: path in entangled,
            UNSAVED: path in unsaved,
            NO_COPY: any(entry and not entry.stored for entry in (move.before, move.after)),
            EDITED: on_disk(folder, path) != now,
        }
        if (obstacle := next((why for why, holds in obstacles.items() if holds), None)) is None:
            plan.moves.append(move)
            label = leading(frozenset(step.reason for step in chain if undoes(step)))
            plan.reasons[path] = label.text + (LINES_KEPT if kept[path] else "")
        elif move.concerns_a_file:
            plan.left[path] = obstacle
            if obstacle == ENTANGLED and first and first.oid and first.stored:
                plan.unreached[path] = first
    plan.left = _stranded(folder, plan.moves) | plan.left
    return plan


def left_standing(steps: Iterable[Step], plan: Plan) -> dict[str, str]:
    """Why the files that these steps changed, and the plan does not, stay as they are."""
    chains: dict[str, list[Step]] = {}
    for step in steps:
        if step.path not in plan.reasons:
            chains.setdefault(step.path, []).append(step)
    return {
        path: leading(reasons).text
        for path, chain in chains.items()
        if Change(path, chain[0].before, chain[-1].after).concerns_a_file
        and (reasons := frozenset(step.reason for step in chain if not LABELS[step.reason].undone))
    }


def covering(names: Collection[str]) -> Callable[[str], bool]:
    """Whether a path is one of these, as they are shown, or is inside one."""

    def covers(path: str) -> bool:
        name = shown(path)
        return name in names or any(parent.as_posix() in names for parent in Path(name).parents)

    return covers if names else lambda _: False


def _kept_changes(chain: list[Step], undoes: Callable[[Step], bool]) -> list[Change]:
    """Steps that follow one another are joined, so that one that was taken back collides with nothing."""
    changes: list[Change] = []
    for step in chain:
        if not undoes(step):
            joins = bool(changes) and changes[-1].after == step.before
            change = Change(step.path, changes.pop().before if joins else step.before, step.after)
            if change.before != change.after:
                changes.append(change)
    return changes


def _replayed(
    objects: Objects, entries: dict[str, Entry | None], kept: Mapping[str, list[Change]]
) -> tuple[dict[str, Entry | None], set[str]]:
    entangled = set()
    for batch in rounds(change for changes in kept.values() for change in changes):
        merges = {path: Merge3(before, after, entries[path]) for path, before, after in batch}
        merged = merge_all(objects, list(merges.values()))
        for path, merge in merges.items():
            entries[path], clean = merged[merge]
            if not clean:
                entangled.add(path)
    return entries, entangled


def _stranded(folder: Path, moves: list[Change]) -> dict[str, str]:
    """What no step accounts for in the folders that are to go: ignored files, and repositories."""
    paths = {move.path for move in moves}
    going = (move.path for move in moves if move.before and move.before.is_folder and move.after is None)
    return {
        f"{path}/{child.name}": STRANDED
        for path in going
        for child in (folder / path).iterdir()
        if f"{path}/{child.name}" not in paths and child.name != "__pycache__"
    }
