"""The one definition of the agent's work, for commits and for setting aside. Doubt leaves a change out."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import LABELS, Step, is_foreign

_LOCK_FILE = re.compile(
    r"[.-]lock(\.\w+|b|file)?$|(^|/)(go(\.work)?\.sum|npm-shrinkwrap\.json|\w+\.resolved)$"
)
_SOURCE = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|swift|dart|c|cc|cpp|h|hpp|cs|fs|rb|php|exs?|erl"
    r"|hs|ml|lua|zig|proto|graphql|sql|snap)$"
)
_REPORT_FOLDER = re.compile(r"(^|/)(coverage|htmlcov|reports?|[\w-]+-(report|results))/")


class OwnWork(Struct, frozen=True):
    """In each change, `before` is the current file without the agent's work, and `after` is
    the file with it.
    """

    changes: list[Change]
    left: dict[str, str]  # the files whose changes may be the agent's and are left out, each with the reason
    steps: list[Step]  # all steps, whoever made them
    own: Collection[int]  # the ids of the agent's steps
    start: Mapping[str, Entry]  # the watched files as the steps began, and the ignored ones beside them


def own_steps(journal: Journal, steps: Sequence[Step], *, in_worktree: bool) -> set[int]:
    """The ids of the steps that are the agent's work.

    In the goal's own worktree, a person's edits count too.
    """
    own = {
        step.id
        for step in steps
        if LABELS[step.reason].author == "agent"
        or step.reason in ("ticked", "hooked")
        or (in_worktree and LABELS[step.reason].author in ("user", "unknown"))
    }
    belongs, by_checks = _belonging(steps, own), ("reproduced", "check" if in_worktree else "")
    own |= {step.id for step in steps if step.reason in by_checks and belongs(step)}
    undid, first = journal.get("undid") or {}, steps[0].id if steps else 0
    for step in steps:
        # A restore counts as the agent's work if what it undid was the agent's work.
        undone = undid.get(str(step.restore), {}).get(step.path)
        if step.restore and (not undone or any(each in own or each < first for each in undone)):
            own.add(step.id)
    folders = folders_of(step.path for step in steps if step.id in own)
    return own | {
        step.id
        for step in steps
        if step.path in folders and not (step.change.concerns_a_file or is_foreign(step.reason))
    }


def may_be_generated(steps: Sequence[Step]) -> Callable[[Step], bool]:
    """Whether a change would be part of the work, if a check turned out to have made it."""
    return _belonging(steps, {step.id for step in steps if LABELS[step.reason].author == "agent"})


def baseline_of(steps: Sequence[Step]) -> set[int]:
    """The changes that were made while the checks ran before any work."""
    first = next((step for step in steps if LABELS[step.reason].author in ("agent", "unknown")), None)
    return {
        step.id
        for step in steps
        if LABELS[step.reason].author == "check" or step.reason == "beside_check"
        if first is None or (step.id < first.id and (first.restore or step.turn != first.turn))
    }


def is_generated_source(path: str) -> bool:
    return bool(_LOCK_FILE.search(path) or _SOURCE.search(path)) and not _REPORT_FOLDER.search(path)


def folders_of(paths: Iterable[str]) -> set[str]:
    return {parent.as_posix() for path in paths for parent in PurePosixPath(path).parents}


def _belonging(steps: Sequence[Step], agents: Collection[int]) -> Callable[[Step], bool]:
    """A check's change belongs to the work if the work led to it, and the file is no report or log."""
    baseline = baseline_of(steps)
    edited = {step.path for step in steps if step.id in agents}
    first = {step.path: step for step in reversed(steps)}

    def belongs(step: Step) -> bool:
        if step.path in edited:
            return True
        if first[step.path].before is None:
            return first[step.path].id not in baseline and is_generated_source(step.path)
        return step.id not in baseline and not step.path.endswith(".log")

    return belongs
