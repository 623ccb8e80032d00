"""The worktrees that Goalward makes for goals. Each has a record in the state folder. Blocking."""

import json
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from goalward.goal.errors import GoalwardError
from goalward.workspace.git.as_user import as_user, succeeds
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.check_times import begin_log
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository

_SLUG_CHARS = 30
_TAGGED = re.compile(r"-[0-9a-f]{6}$")  # the name of a worktree's folder


@dataclass(frozen=True)
class Worktree:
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
    users_commits: tuple[str, ...] = ()  # what was merged, or offered for merging, in case the reflog forgets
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
        draft.write_text(json.dumps(asdict(self)), encoding="utf-8")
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
        worktree = _read(_records(state) / f"{top.name}.json")
        if worktree and worktree.top == top and (removed or not worktree.removed):
            return worktree
    return None


def workspace_of(state: Path, folder: Path) -> Path:
    """The user's folder that `folder` stands in for, which is itself outside a worktree."""
    worktree = worktree_at(state, folder)
    return Path(worktree.repository, folder.relative_to(worktree.top)) if worktree else folder


def all_worktrees(state: Path, *, removed: bool = False) -> list[Worktree]:
    return [
        each for each in map(_read, _records(state).glob("*.json")) if each and (removed or not each.removed)
    ]


def being_made(state: Path) -> list[Worktree]:
    return list(filter(None, map(_read, _records(state).glob("*.making"))))


def records_revision(state: Path) -> int | None:
    """Changes whenever a record is saved or deleted."""
    return _records(state).stat().st_mtime_ns if _records(state).exists() else None


def new_worktree(state: Path, workspace: Path, title: str) -> Worktree:
    """Names one on a new branch, from the commit that the workspace is on. `add_worktree` makes it."""
    repository = Repository.around(workspace)
    if repository is None:
        raise GoalwardError(f"A worktree needs a git repository, and {workspace} is not in one.")
    if not succeeds(workspace, "rev-parse", "--verify", "HEAD^{commit}"):
        as_user(workspace, "rev-parse")  # says so if git refuses the repository
        raise GoalwardError("A worktree starts from a commit, and this branch has none yet. Commit first.")
    if not succeeds(workspace, "cat-file", "-e", "HEAD:./"):
        raise GoalwardError(
            f"Nothing in {workspace} is committed, so a worktree would not have it. Commit first."
        )
    home = _home(state)
    if home.is_relative_to(repository.top) and not succeeds(workspace, "check-ignore", f"{home}/"):
        raise GoalwardError(f"The worktree would be inside this repository, in {home}. Ignore that folder.")
    tag = secrets.token_hex(3)
    name = f"{_slug(title)}-{tag}"
    place = f"{_slug(repository.top.name)}-{tag}"
    return Worktree(
        path=str(home.resolve() / place),
        record=str(_records(state) / f"{place}.json"),
        # Git cannot have both `goalward` and `goalward/…`.
        branch=f"goalward{'-' if 'goalward' in branches(workspace) else '/'}{name}",
        repository=str(repository.top),
        subfolder=str(workspace.relative_to(repository.top)),
        base=as_user(workspace, "rev-parse", "HEAD"),
        base_branch=current_branch(workspace),
    )


def add_worktree(worktree: Worktree) -> None:
    """The caller must `abandon` it if this fails, and delete its `making_mark` once it has a goal."""
    for folder in (worktree.making_mark.parent, worktree.top.parent):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    worktree.making_mark.write_text(json.dumps(asdict(worktree)), encoding="utf-8")
    worktree.save()
    as_user(worktree.workspace, "worktree", "add", "-q", "-b", worktree.branch, worktree.path, worktree.base)
    begin_log(worktree.top)


def check_out_again(worktree: Worktree) -> None:
    """For one whose folder was deleted."""
    repository = require_repository(worktree)
    if worktree.top.exists() and any(worktree.top.iterdir()):
        raise GoalwardError(f"{worktree.top} is no longer a git worktree. Move it away, and try again.")
    with suppress(GitError):  # git may have forgotten it already
        as_user(repository, "worktree", "remove", "--force", worktree.path)
    if worktree.branch not in branches(repository):
        as_user(repository, "branch", worktree.branch, worktree.base)
    as_user(repository, "worktree", "add", "-q", worktree.path, worktree.branch)
    begin_log(worktree.top)


def remove_worktree(worktree: Worktree, *, keep_branch: bool) -> None:
    """With whatever is in its folder."""
    repository = Path(worktree.repository)
    try:
        as_user(repository, "worktree", "remove", "--force", worktree.path)
    except GitError as error:
        if worktree.exists:
            raise GoalwardError(f"The worktree {worktree.path} could not be removed: {error}") from None
        shutil.rmtree(worktree.top, ignore_errors=True)
    if not keep_branch:
        succeeds(repository, "branch", "-D", worktree.branch)
    worktree.update(removed=True)


def abandon(worktree: Worktree) -> None:
    """For one in which no goal was ever set. Git may have been killed at any point of making it."""
    repository = Repository.at(Path(worktree.repository))
    if repository and _has_commits(worktree):  # someone has found it, and worked there
        worktree.forget()
        return
    if worktree.top.exists():
        shutil.rmtree(worktree.top)
    if repository:
        # `git worktree remove` refuses one that is half made, and `prune` would touch the user's own.
        shutil.rmtree(repository.common_dir / "worktrees" / worktree.top.name, ignore_errors=True)
        (repository.common_dir / "refs" / "heads" / f"{worktree.branch}.lock").unlink(missing_ok=True)
        if worktree.branch in branches(repository.top):
            as_user(repository.top, "branch", "-D", worktree.branch)
    worktree.forget()


def _has_commits(worktree: Worktree) -> bool:
    with suppress(GitError):  # it has no branch yet
        tip = as_user(Path(worktree.repository), "rev-parse", "--verify", f"refs/heads/{worktree.branch}")
        return tip != worktree.base
    return False


def require_repository(worktree: Worktree) -> Path:
    if Repository.at(Path(worktree.repository)) is None:
        raise GoalwardError(
            f"This worktree's repository, {worktree.repository}, is gone. Move it back first."
        )
    return Path(worktree.repository)


def _records(state: Path) -> Path:
    return state.resolve() / "worktrees"


def _home(state: Path) -> Path:
    """Not in a dot folder of the user's home, where VS Code's agent asks before every edit."""
    records, user = _records(state), Path.home().resolve()
    hidden = records.is_relative_to(user) and records.relative_to(user).parts[0].startswith(".")
    return user / "goalward-worktrees" if hidden else records


def _read(file: Path) -> Worktree | None:
    with suppress(OSError, ValueError, TypeError):
        stored = Worktree(**json.loads(file.read_bytes()))
        return replace(stored, users_commits=tuple(stored.users_commits))
    return None


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", text.strip().partition("\n")[0].lower()))
    return (words if len(words) <= _SLUG_CHARS else words[:_SLUG_CHARS].rsplit("-", 1)[0]) or "goal"
