"""Making a worktree, giving up one that got no goal, and bringing back a deleted one. Blocking."""

import re
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.view import LedgerView
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.goal.text import listed
from goalward.store.codec import encode
from goalward.workspace.git.as_user import as_user, succeeds
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.check_times import begin_log
from goalward.workspace.git.command import GitError
from goalward.workspace.git.repository import Repository
from goalward.worktrees import rehearsal
from goalward.worktrees.hooks import add_checkout
from goalward.worktrees.records import Worktree, records_folder, require_repository

_SLUG_CHARS = 30


def require_commit(workspace: Path) -> Repository:
    """Raises GoalwardError unless a worktree of the workspace could be made."""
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
    return repository


def new_worktree(state: Path, workspace: Path, title: str) -> Worktree:
    """Names one on a new branch, from the commit that the workspace is on. `add_worktree` makes it."""
    repository, home = require_commit(workspace), _home(state)
    if home.is_relative_to(repository.top) and not succeeds(workspace, "check-ignore", f"{home}/"):
        raise GoalwardError(f"The worktree would be inside this repository, in {home}. Ignore that folder.")
    tag = secrets.token_hex(3)
    name = f"{_slug(title)}-{tag}"
    place = f"{_slug(repository.top.name)}-{tag}"
    return Worktree(
        path=str(home.resolve() / place),
        record=str(records_folder(state) / f"{place}.json"),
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
    worktree.making_mark.write_text(encode(worktree), encoding="utf-8")
    worktree.save()
    add_checkout(worktree.workspace, worktree.top, "-b", worktree.branch, worktree.path, worktree.base)
    begin_log(worktree.top)


def check_out_again(worktree: Worktree) -> None:
    """Checks a worktree out again after its folder was deleted."""
    repository = require_repository(worktree)
    if worktree.top.exists() and any(worktree.top.iterdir()):
        raise GoalwardError(f"{worktree.top} is no longer a git worktree. Move it away, and try again.")
    with suppress(GitError):  # git may have forgotten it already
        as_user(repository, "worktree", "remove", "--force", worktree.path)
    if worktree.branch not in branches(repository):
        as_user(repository, "branch", worktree.branch, worktree.base)
    add_checkout(repository, worktree.top, worktree.path, worktree.branch)
    begin_log(worktree.top)


def abandon(worktree: Worktree) -> None:
    """Removes a worktree in which no goal was ever set. Git may have been killed while making it."""
    # If it has commits, someone has found it, and worked there.
    if not (Repository.at(Path(worktree.repository)) and _has_commits(worktree)):
        erase(worktree)
    worktree.forget()


def erase(worktree: Worktree) -> None:
    """Deletes the worktree's folder and branch, whatever state they are in."""
    repository = Repository.at(Path(worktree.repository))
    if worktree.top.exists():
        shutil.rmtree(worktree.top)
    if repository:
        # `git worktree remove` refuses one that is half made, and `prune` would touch the user's own.
        shutil.rmtree(repository.common_dir / "worktrees" / worktree.top.name, ignore_errors=True)
        (repository.common_dir / "refs" / "heads" / f"{worktree.branch}.lock").unlink(missing_ok=True)
        if worktree.branch in branches(repository.top):
            as_user(repository.top, "branch", "-D", worktree.branch)


def mend(state: Path, worktree: Worktree, goal: Goal | None) -> str:
    """Undoes a merge that was killed, and rebuilds a deleted folder from the branch and the checkpoints."""
    repository = require_repository(worktree)
    if worktree.removed:
        kept = f" Its work is on the branch {worktree.branch}." * (worktree.branch in branches(repository))
        raise GoalwardError(f"This goal's worktree was removed, so the goal can only be read.{kept}")
    if worktree.exists:
        return end_killed_merge(worktree)
    with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
        view = LedgerView(state, worktree.folder, goal.id) if goal else None
        deleted, lost = list[str](), list[str]()
        if view and view.started():
            lost = list(view.export(Path(scratch)))
            deleted = [file.path for file in view.files(everyone=True) if file.change == "deleted"]
        check_out_again(worktree)
        links = [str(path.relative_to(scratch)) for path in Path(scratch).rglob("*") if path.is_symlink()]
        for path in (*deleted, *links):
            with suppress(OSError):
                (worktree.folder / path).unlink()
        shutil.copytree(scratch, worktree.folder, symlinks=True, dirs_exist_ok=True)
    lost = [path for path in lost if not (worktree.folder / path).exists()]
    rebuilt = "The worktree had been deleted. It is rebuilt from its branch and the goal's last checkpoint."
    return f"{rebuilt} No copy was kept of {listed(lost)}." if lost else rebuilt


def end_killed_merge(worktree: Worktree) -> str:
    """Ends a killed merge's rehearsal. Any edits that the user has made there since are kept on a branch."""
    kept = rehearsal.keep_edits(worktree, ())
    rehearsal.end(worktree)
    told = f"A merge was cut short in the worktree. What changed there since is on the branch {kept}."
    return told if kept else ""


def _has_commits(worktree: Worktree) -> bool:
    with suppress(GitError):  # it has no branch yet
        tip = as_user(Path(worktree.repository), "rev-parse", "--verify", f"refs/heads/{worktree.branch}")
        return tip != worktree.base
    return False


def _home(state: Path) -> Path:
    """Where worktrees go. It avoids dot folders in the home, where VS Code's agent asks before every edit."""
    records, user = records_folder(state), Path.home().resolve()
    hidden = records.is_relative_to(user) and records.relative_to(user).parts[0].startswith(".")
    return user / "goalward-worktrees" if hidden else records


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", text.strip().partition("\n")[0].lower()))
    return (words if len(words) <= _SLUG_CHARS else words[:_SLUG_CHARS].rsplit("-", 1)[0]) or "goal"
