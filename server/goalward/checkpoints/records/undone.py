"""Which turns' changes no longer stand. A restore may itself have been undone, by an undo or a rollback."""

import math
from collections import defaultdict

from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import Step, is_foreign
from goalward.goal.evidence import Undone
from goalward.workspace.paths.names import shown


def undone_turns(journal: Journal, last_turn: int) -> tuple[Undone, ...]:
    """The turns that are undone, wholly or in part.

    A turn that changed nothing counts as undone if the one before it is, and both came before the restore.
    """
    log = journal.steps()
    undone_in = _undone_steps(log, journal.get("undid") or {})
    began = journal.get("began") or {}
    by_turn: dict[int | None, list[Step]] = defaultdict(list)
    for step in log:
        abandoned = step.id in undone_in and step.id <= began.get(str(step.turn), 0)
        if not (step.restore or abandoned or is_foreign(step.reason)) and step.change.concerns_a_file:
            by_turn[step.turn].append(step)
    found, until = [], 0.0
    for turn in range(1, last_turn + 1):
        steps = by_turn[turn]
        standing = {step.path for step in steps if step.id not in undone_in}
        if steps:
            until = 0 if standing else min(undone_in[step.id] for step in steps)
        if not standing and (steps or turn < until):
            found.append(Undone(turn))
        elif paths := {step.path for step in steps} - standing:
            found.append(Undone(turn, tuple(sorted(map(shown, paths)))))
    return tuple(found)


def own_steps(journal: Journal, turn: int) -> list[Step]:
    """A turn's steps, without those of a stopped attempt that was rolled back before the turn began again."""
    steps, began = journal.steps_in(turn), (journal.get("began") or {}).get(str(turn), 0)
    if not steps or steps[0].id > began:
        return steps
    undone_in = _undone_steps(journal.steps(), journal.get("undid") or {})
    return [step for step in steps if step.id > began or step.id not in undone_in]


def spared_steps(journal: Journal) -> set[int]:
    """The steps that standing rollbacks left in place, because they may be the user's."""
    spared = journal.get("spared") or {}
    return {step for number in journal.get("restores") or () for step in spared.get(str(number), ())}


def _undone_steps(log: list[Step], undid: dict[str, dict[str, list[int]]]) -> dict[int, float]:
    """The steps that are undone, each with the turn that its restore is filed under."""
    restores: dict[int | None, dict[str, Step]] = defaultdict(dict)
    for step in log:
        restores[step.restore][step.path] = step
    undone_in: dict[int, float] = {}
    for number in sorted(undid, key=int, reverse=True):
        moves = restores[int(number)]
        standing = {path: move for path, move in moves.items() if move.id not in undone_in}
        turn = next((move.turn or math.inf for move in standing.values()), None)
        for path, steps in undid[number].items():
            # a path has no move if its changes cancelled out
            if turn and (path in standing or path not in moves):
                undone_in |= dict.fromkeys(steps, turn)
    return undone_in
