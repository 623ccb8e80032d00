"""What undoing some steps would do. Every other step is kept, line by line."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.writing import EDITED, NO_COPY, NOT_EMPTY, on_disk
from goalward.checkpoints.records.labels import LABELS, Step, leading
from goalward.checkpoints.records.totals import rounds
from goalward.workspace.paths.names import shown

ENTANGLED = "someone else has changed the same lines"
UNSAVED = "has unsaved changes in the editor"
LEFT_OUT = "you left it out"
STRANDED = "is not in any checkpoint, so its folder stays too"
LINES_KEPT = "; the lines that others changed stay"
PARTLY = "; only as far back as someone else's last change, which is to the same lines"


@dataclass
class Plan:
    moves: list[Change] = field(default_factory=list)  # each from what must be on disk now to what is wanted
    reasons: dict[str, str] = field(default_factory=dict)  # why each is made
    left: dict[str, str] = field(default_factory=dict)  # why each is left alone
    # wanted versions that could not be written, because of a collision
    unreached: dict[str, Entry] = field(default_factory=dict)
    undoes: dict[str, list[int]] = field(default_factory=dict)  # the steps that no longer stand after it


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
    kept = {path: _kept_steps(chain, undoes) for path, chain in chains.items()}
    wanted, entangled = _replayed(objects, {path: chain[0].before for path, chain in chains.items()}, kept)
    plan = Plan()
    for path, chain in chains.items():
        now, first = chain[-1].after, chain[0].before
        move, note = Change(path, now, wanted[path]), LINES_KEPT if kept[path] else ""
        if path in entangled:
            move, note = move._replace(after=kept[path][-1].after), PARTLY
        stuck = path in entangled and move.after == now
        if stuck:
            move = move._replace(after=first)
        if move.before == move.after:
            continue
        obstacles = {
            LEFT_OUT: keep(path),
            ENTANGLED: stuck,
            UNSAVED: path in unsaved,
            NO_COPY: any(entry and not entry.stored for entry in (move.before, move.after)),
            EDITED: on_disk(folder, path) != now,
        }
        if (obstacle := next((why for why, holds in obstacles.items() if holds), None)) is None:
            plan.moves.append(move)
            label = leading(frozenset(step.reason for step in chain if undoes(step)))
            plan.reasons[path] = label.text + note
        elif move.concerns_a_file:
            plan.left[path] = obstacle
            if obstacle == ENTANGLED and first and first.oid and first.stored:
                plan.unreached[path] = first
    stranded = _stranded(folder, plan.moves)
    occupied = {parent.as_posix() for path in stranded for parent in Path(path).parents}
    blocked = {m.path: NOT_EMPTY for m in plan.moves if m.path in occupied and m.of_files().after}
    plan.moves = [move for move in plan.moves if move.path not in blocked]
    plan.left = stranded | blocked | plan.left
    plan.undoes = {
        path: [step.id for step in chain if undoes(step)]
        for path, chain in chains.items()
        if path not in plan.left
    }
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


def _kept_steps(chain: list[Step], undoes: Callable[[Step], bool]) -> list[Step]:
    """The steps to keep.

    Consecutive ones are joined, so that an edit that was later taken back causes no collision.
    """
    kept: list[Step] = []
    for step in chain:
        if not undoes(step):
            joined = step
            if kept and kept[-1].after == step.before:
                last = kept.pop()
                joined = last._replace(
                    after=step.after, reason=last.reason if step.reason == "pulled" else step.reason
                )
            if joined.before != joined.after:
                kept.append(joined)
    return kept


def _replayed(
    objects: Objects, entries: dict[str, Entry | None], kept: Mapping[str, list[Step]]
) -> tuple[dict[str, Entry | None], set[str]]:
    entangled = set()
    for batch in rounds(step for steps in kept.values() for step in steps):
        merges = {step: Merge3(step.before, step.after, entries[step.path]) for step in batch}
        merged = merge_all(objects, list(merges.values()))
        for step, merge in merges.items():
            entries[step.path], clean = merged[merge]
            # Pulled lines are safe in git, so they give way to uncommitted ones that the agent discarded.
            if not clean and not (step.reason == "pulled" and merge.onto and step.after):
                entangled.add(step.path)
    return entries, entangled


def _stranded(folder: Path, moves: list[Change]) -> dict[str, str]:
    """What no step accounts for in the folders that are to go: ignored files, and repositories."""
    paths = {move.path for move in moves}
    going = (
        move.path
        for move in moves
        if move.before and move.before.is_folder and not (move.after and move.after.is_folder)
    )
    return {
        f"{path}/{child.name}": STRANDED
        for path in going
        for child in (folder / path).iterdir()
        if f"{path}/{child.name}" not in paths and child.name != "__pycache__"
    }
