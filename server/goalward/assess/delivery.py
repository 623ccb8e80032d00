"""Assessing a commit as it will be: its own tree, in a fresh clone that has the project's packages.

The workspace that was assessed may hold more: ignored files, the user's uncommitted work, and changes that
are left out of the commit. If it holds nothing more, the commit is what was assessed, and nothing is run.
"""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from goalward.assess.copy import NotShownError, Overlay
from goalward.assess.copy.bench import bench_for
from goalward.assess.git_subject import GitSubject
from goalward.assess.stages import Inquiry, assess, reading_of
from goalward.goal.evidence import CheckResult
from goalward.goal.proof import Proof
from goalward.goal.records import replace
from goalward.goal.text import listed
from goalward.workspace.git.command import git
from goalward.workspace.git.left_out import is_installed, is_remade
from goalward.workspace.paths.caches import is_cache
from goalward.workspace.paths.names import shown

_MOST_VISITED = 2000


class Candidate(Struct, frozen=True):
    """A commit that is about to be made or merged."""

    base: str | None  # the commit that the work began from
    tree: str
    proof: Proof | None  # the proof that holds for the workspace
    began: float  # when the goal began, in seconds since the epoch
    left_out: Collection[str] = ()  # changes that may be the work's, and that the commit does not hold
    watched: Collection[str] | None = None  # the files that the checkpoints hold, if that is known
    named: Collection[str] = ()  # files that the agent wrote by an edit, or by `>` in a command
    apart: Collection[str] = ()  # files that no check depends on, such as a plan
    set_up_during: Sequence[tuple[float, float]] = ()

    def may_be_work(self, written_at: float) -> bool:
        by_setup = any(began <= written_at <= ended for began, ended in self.set_up_during)
        return written_at >= self.began and not by_setup


class Delivery(Struct, frozen=True):
    """If there is a `failure`, the commit is broken because it lacks the files in `lacking`."""

    proof: Proof | None  # the proof that the commit may claim
    failure: CheckResult | None = None
    lacking: tuple[str, ...] = ()
    ignored: bool = False  # whether git ignores all the lacking files


class _Extras(Struct, frozen=True):
    """What the workspace has and the commit has not. A folder ends in a slash."""

    uncommitted: Overlay  # with the content that the commit has
    ignored: list[str]
    new_ignored: list[str]  # ignored files that were made during the goal, and not by a build


async def assess_commit(inquiry: Inquiry, candidate: Candidate) -> Delivery:
    """`inquiry` gives the folder, the terms and the means. Its subject is not used."""
    proof, folder = candidate.proof, await asyncio.to_thread(inquiry.folder.resolve)
    if not inquiry.terms.spec.commands:
        return Delivery(proof)
    extras = await asyncio.to_thread(_extras, folder, candidate, inquiry.terms.outputs)
    left_out = [path for path in extras.uncommitted if path in candidate.left_out]
    lacking, proven = (*left_out, *extras.new_ignored), proof is not None and proof.level == "proven"
    if not (lacking or (proven and (extras.uncommitted or extras.ignored))):
        return Delivery(proof)

    base = candidate.base or await asyncio.to_thread(_empty_tree, folder)
    in_clone = replace(
        inquiry,
        reading=reading_of(GitSubject(folder, base, candidate.tree)),
        terms=replace(inquiry.terms, judged=False, has_reviewer=False, baseline=(), start=None, best=None),
        takes=lambda file: is_installed(file.relative_to(folder), folder),
    )
    results = await _in_a_copy(in_clone, {})
    if not any(check.failed for check in results):
        if not (proven and extras.uncommitted):
            return Delivery(proof)  # ignored files were the same on both sides of the proof
        again = await assess(replace(in_clone, run_checks=lambda _: asyncio.sleep(0, results)))
        if again.measurement and not again.measurement.met:
            return Delivery(Proof("checked", (f"The commit alone misses the target. {again.measurement}",)))
        return Delivery(again.proof and again.proof.in_view_of(in_clone.terms.open(again.findings)))

    if lacking:
        on_disk = replace(inquiry, reading=reading_of(GitSubject(folder, candidate.tree)))
        is_new = _covering(folder, extras.new_ignored)
        without = {path: extras.uncommitted[path] for path in lacking if path in extras.uncommitted}
        results = await _in_a_copy(replace(on_disk, takes=lambda file: not is_new(file)), without)
        failure = next((check for check in results if check.failed), None)
        if failure and not any(check.failed for check in await _in_a_copy(on_disk, {})):
            return Delivery(None, failure, tuple(map(shown, lacking)), ignored=not left_out)
    needed = listed([shown(path) for path in (*extras.uncommitted, *extras.ignored)])
    fact = f"The checks pass in the workspace, but not in a fresh clone, which lacks {needed}."
    return Delivery(Proof("checked", (fact,)) if proof else None)


async def _in_a_copy(inquiry: Inquiry, overlay: Overlay) -> Sequence[CheckResult]:
    """Runs the checks in a copy, up to the first that fails."""
    results: list[CheckResult] = []
    async with bench_for(inquiry.original) as bench:
        for command in inquiry.terms.checks:
            try:
                results.append((await bench.run(command, overlay)).result)
            except NotShownError as why:
                results.append(CheckResult(command, "not_started", output=str(why)))
            if results[-1].failed:
                break
    return results


def _extras(folder: Path, candidate: Candidate, outputs: Collection[str]) -> _Extras:
    changes = GitSubject(folder, candidate.tree).changes
    uncommitted = {
        path: old for path, (old, _) in changes.items() if path not in (*outputs, *candidate.apart)
    }
    listing = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = [
        path
        for path in os.fsdecode(listing).split("\0")[:-1]
        if not is_installed(Path(path, "_" * path.endswith("/")), folder) and path not in candidate.apart
    ]
    # If an ignore rule was removed after the start, its files are no longer ignored but are still unwatched.
    unwatched = [
        path for path in uncommitted if candidate.watched is not None and path not in candidate.watched
    ]
    written = [path for path in ignored if not is_remade(folder, path)]
    built = tuple(path for path in ignored if path not in written)
    written += [path for path in candidate.named if path.startswith(built)]
    new = [each for path in (*written, *unwatched) for each in _written_by_work(folder, path, candidate)]
    return _Extras(uncommitted, ignored, new)


def _written_by_work(folder: Path, path: str, candidate: Candidate) -> list[str]:
    """The files at or below the path that the work wrote. A wholly new folder is returned as one entry."""
    walked = (Path(parent, name) for parent, _, names in os.walk(folder / path) for name in names)
    inside = (file.relative_to(folder).as_posix() for file in islice(walked, _MOST_VISITED))
    files = [file for file in inside if not is_cache(folder, file)] if path.endswith("/") else [path]
    with suppress(OSError):
        new = [file for file in files if candidate.may_be_work((folder / file).lstat().st_mtime)]
        return [path] if new and new == files else new
    return []


def _covering(folder: Path, paths: Sequence[str]) -> Callable[[Path], bool]:
    places = {folder / path for path in paths}
    return lambda file: file in places or not places.isdisjoint(file.parents)


def _empty_tree(folder: Path) -> str:
    return git(folder, "hash-object", "-t", "tree", "--stdin").decode().strip()
