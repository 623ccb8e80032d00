"""The worktrees that Goalward makes for goals. Each has a record in the state folder. Blocking."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.store.codec import encode
from goalward.workspace.git.repository import Repository

_TAGGED = re.compile(r"-[0-9a-f]{6}$")  # the name of a worktree's folder


class Worktree(Struct, frozen=True):
    path: str
    record: str  # the file that holds this
    branch: str
    repository: str  # the top of the user's checkout
    subfolder: str  # where the workspace is in both
    base: str  # the commit that it began from
    base_branch: str | None
    copied: str | None = None  # a plan that was not committed: it is the user's, and no part of the work
    copied_digest: str = ""
    merged_at: float | None = None
    users_commits: tuple[str, ...] = ()  # commits known to be the user's, in case the reflog forgets them
    prepared: tuple[str, ...] = ()  # what the setup and the checks wrote before the goal was set
    plan: str | None = None  # the id of the plan, if it is for one of its tasks
    removed: bool = False  # the record stays, for the workspace's history

    @property
    def top(self) -> Path:
        return Path(self.path)

    @property
    def folder(self) -> Path:
        """Where its goals run."""
        return self.top / self.subfolder

    @property
    def workspace(self) -> Path:
        """The user's folder, which it stands in for."""
        return Path(self.repository, self.subfolder)

    @property
    def exists(self) -> bool:
        return Repository.at(self.top) is not None

    @property
    def making_mark(self) -> Path:
        """Exists until a goal is set there, so that a worktree whose maker was killed can be found."""
        return Path(self.record).with_suffix(".making")

    def forget(self) -> None:
        for file in (Path(self.record), Path(self.record).with_suffix(".new"), self.making_mark):
            file.unlink(missing_ok=True)

    def save(self) -> None:
        draft = Path(self.record).with_suffix(".new")
        draft.write_text(encode(self), encoding="utf-8")
        draft.replace(self.record)

    def update(self, *users_commits: str, **changes: Any) -> "Worktree":
        """Changes the record as it now stands, and adds to its `users_commits`."""
        stored = _read(Path(self.record)) or self
        known = tuple(dict.fromkeys((*stored.users_commits, *users_commits)))
        updated = replace(stored, users_commits=known, **changes)
        updated.save()
        return updated


def worktree_at(state: Path, folder: Path, *, removed: bool = False) -> Worktree | None:
    """The one that holds `folder`, or did until it was deleted by hand."""
    for top in (each for each in (folder, *folder.parents) if _TAGGED.search(each.name)):
        worktree = _read(records_folder(state) / f"{top.name}.json")
        if worktree and worktree.top == top and (removed or not worktree.removed):
            return worktree
    return None


def workspace_of(state: Path, folder: Path) -> Path:
    """The user's folder that `folder` stands in for. Outside a worktree, that is `folder` itself."""
    worktree = worktree_at(state, folder)
    return Path(worktree.repository, folder.relative_to(worktree.top)) if worktree else folder


def all_worktrees(state: Path, *, removed: bool = False) -> list[Worktree]:
    return [
        each
        for each in map(_read, records_folder(state).glob("*.json"))
        if each and (removed or not each.removed)
    ]


def being_made(state: Path) -> list[Worktree]:
    return list(filter(None, map(_read, records_folder(state).glob("*.making"))))


def records_revision(state: Path) -> int | None:
    """Changes whenever a record is saved or deleted."""
    return records_folder(state).stat().st_mtime_ns if records_folder(state).exists() else None


def own_file(top: Path, name: str) -> Path:
    """In the worktree's git folder, so that it goes with the worktree and is no part of the work."""
    repository = Repository.at(top)
    return (repository.git_dir if repository else top) / name


def require_repository(worktree: Worktree) -> Path:
    if Repository.at(Path(worktree.repository)) is None:
        raise GoalwardError(
            f"This worktree's repository, {worktree.repository}, is gone. Move it back first."
        )
    return Path(worktree.repository)


def records_folder(state: Path) -> Path:
    return state.resolve() / "worktrees"


def _read(file: Path) -> Worktree | None:
    with suppress(OSError, ValueError, TypeError):
        stored = Worktree(**json.loads(file.read_bytes()))
        return replace(stored, users_commits=tuple(stored.users_commits), prepared=tuple(stored.prepared))
    return None
