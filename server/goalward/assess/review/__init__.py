"""A second agent's review, in a copy. Only its tests count, and Goalward runs those itself.

`briefing` is what it is asked, `reply` reads its answer, `collecting` takes its tests out of the copy, and
`trial` runs them. `runner/reviewer.py` holds the conversation.
"""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from goalward.assess.copy import ObstructedError
from goalward.assess.copy.bench import Loan, Original, bench_for
from goalward.assess.review.collecting import collected
from goalward.assess.review.reply import Reply
from goalward.assess.subject import Reading, Subject
from goalward.goal.errors import GoalwardError
from goalward.goal.objections import Objection, digest
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.left_out import is_installed
from goalward.workspace.git.repository import Repository


class ReviewError(GoalwardError):
    """The review did not happen. That never counts as an approval."""


class ReviewerLimited(ReviewError):
    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Reviewer(Protocol):
    async def __call__(self, loan: Loan, question: str) -> Reply:
        """One new conversation in the copy. Raises ReviewError, and leaves no process behind."""


def key_of(subject: Subject, spec: GoalSpec, outputs: Collection[str]) -> str:
    """A digest of the work and the goal.

    Unlike the tree's id, it stays the same when a check rewrites its log. Blocking.
    """
    files = [file.path for file in subject.files() if file.author != "check" and file.path not in outputs]
    contents = subject.read(files)
    work = [(path, digest(contents.get(path))) for path in sorted(files)]
    return digest(ascii([spec.criteria(), spec.checks, work]).encode()) if work else ""


async def review(
    reviewer: Reviewer, original: Original, reading: Reading, spec: GoalSpec, question: str
) -> tuple[Objection, ...]:
    """Asks the reviewer, and returns its objections.

    Those with a usable test are `untried`. Raises ReviewError.
    """
    withheld = await reading(_unreadable_changes)

    async def export(destination: Path) -> None:
        await original.export(destination)
        await asyncio.to_thread(_remove, destination, withheld)

    takes = await asyncio.to_thread(_in_a_clone, original.folder)
    async with bench_for(replace(original, export=export, takes=takes, takes_around=takes)) as bench:
        try:
            loan = await bench.lend(spec.checks)
        except ObstructedError as why:
            raise ReviewError(f"No copy could be made for it: {why}.") from None
        reply = await reviewer(loan, loan.moved(question))
        return await reading(lambda subject: collected(reply, loan.folder, subject, spec))


def _unreadable_changes(subject: Subject) -> Sequence[str]:
    """The changed files that must not be shown, such as one that the agent filled from an ignored file."""
    changed = [file.path for file in subject.files() if file.change != "deleted"]
    readable = subject.read(changed)
    return [path for path in changed if path not in readable]


def _remove(folder: Path, paths: Sequence[str]) -> None:
    for file in (folder / path for path in paths):
        if file.is_file() and file.resolve() == file:
            file.unlink()


def _in_a_clone(folder: Path) -> Callable[[Path], bool]:
    """The reviewer may be another vendor's, so of the ignored files it gets only installed packages."""
    workspace = folder.resolve()
    repository = Repository.around(workspace)
    top, tracked = repository.top if repository else workspace, set[str]()
    if top != workspace:
        with suppress(GitError):
            tracked = set(os.fsdecode(git(top, "ls-files", "-z")).split("\0"))

    def takes(file: Path) -> bool:
        if not file.is_relative_to(top):  # in a folder that a link leads to
            return False
        path = file.relative_to(top)
        return is_installed(path, top) or (path.as_posix() in tracked and not file.is_relative_to(workspace))

    return takes
