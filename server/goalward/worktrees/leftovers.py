"""The work of a worktree that its branch does not hold: finding it, naming it and keeping it. Blocking."""

import filecmp
import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.labelling.mentions import Mentions
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.goal.text import listed
from goalward.plans.run import tasks_of
from goalward.store.goals import GoalStore
from goalward.workspace.git.as_user import names
from goalward.workspace.git.branch import branches
from goalward.workspace.git.check_times import check_times
from goalward.workspace.git.left_out import built_files, ignored, is_remade, nested_repositories
from goalward.workspace.paths.caches import is_cache
from goalward.worktrees.records import Worktree
from goalward.worktrees.work import links_among, uncommitted

_CLOCK_TICK = 0.016  # a file's time may lag the clock by this much


class LeftOut(Struct, frozen=True):
    """Ignored files and nested repositories, less dependencies, caches and copies of the user's files."""

    paths: list[str]
    work: list[str]  # those files among them that are known to be work, and not by-products
    links: list[str]  # stray symbolic links, which git would commit if it were asked


def tool_calls(store: GoalStore, worktree: Worktree) -> list[ToolCall]:
    """Every tool call made in the worktree. Call it only on the store's own thread."""
    turns = (turn for goal in store.history(worktree.folder) for turn in store.turns(goal.id))
    return [call for turn in turns for call in turn.tool_calls]


def left_out(worktree: Worktree, calls: Sequence[ToolCall], by_products: Collection[str]) -> LeftOut:
    top, mentions, hidden = worktree.top, Mentions(worktree.folder, calls), ignored(worktree.top)
    folders = tuple(path for path in hidden if path.endswith("/"))

    def is_only_here(path: str) -> bool:
        return path != worktree.copied and not _user_has(worktree, path)

    def ignored_among(given: Collection[str]) -> list[str]:
        paths = (Path(worktree.subfolder, path).as_posix() for path in given)
        found = (path for path in paths if path in hidden or path.startswith(folders))
        files = (path for path in found if os.path.lexists(top / path) and not (top / path).is_dir())
        return sorted(filter(is_only_here, files))

    def is_by_product(repository: str) -> bool:
        files = names(top / repository, "ls-files")
        return bool(files) and all(repository + file in by_products for file in files)

    nested = nested_repositories(top, worktree.base)
    edited = ignored_among(mentions.edited)
    whole = [path for path in hidden if not is_remade(top, path) and is_only_here(path)]
    inside = tuple(path for path in whole if path.endswith("/"))
    commanded = (path for path in ignored_among(mentions.commanded) if not is_cache(top, path))
    single = (path for path in (*edited, *commanded) if not path.startswith(inside))
    work = [*edited, *(path for path in nested if not is_by_product(path))]
    links = (path for path in links_among(top, uncommitted(top, by_products)) if (top / path).is_symlink())
    return LeftOut(sorted({*nested, *whole, *single}), work, sorted(links))


def among_built(worktree: Worktree, calls: Sequence[ToolCall]) -> list[str]:
    """The files in ignored build folders that were last written while no check or command of the agent's ran.

    Newest first. A file's change time counts too, since `mv` and `cp -p` keep the time of its last edit.
    """
    commands = [(call.began, call.ended) for call in calls if call.command and call.began and call.ended]
    runs, found = [*check_times(worktree.top), *commands], {}
    for path in built_files(worktree.top):
        with suppress(OSError):
            status = (worktree.top / path).lstat()
            written = max(status.st_ctime, status.st_mtime)
            is_built = any(began - _CLOCK_TICK <= written <= ended for began, ended in runs)
            if not (is_built or _user_has(worktree, path)):
                found[path] = written
    return sorted(found, key=found.__getitem__, reverse=True)


def changed_plan(worktree: Worktree) -> list[str]:
    """The plan that was copied in, if it has ticks or edits that the user's lacks."""
    if worktree.copied and not _user_has(worktree, worktree.copied):
        with suppress(OSError):
            if sha256((worktree.top / worktree.copied).read_bytes()).hexdigest() != worktree.copied_digest:
                return [worktree.copied]
    return []


def keep(worktree: Worktree, paths: Sequence[str]) -> str:
    """Moves them out of a worktree that is about to be removed, and says where."""
    kept, folders = _kept_folder(worktree), tuple(path for path in paths if path.endswith("/"))
    paths = [path for path in dict.fromkeys(paths) if not path.removesuffix("/").startswith(folders)]
    for path in paths:
        if os.path.lexists(kept / path):
            raise GoalwardError(f"The worktree stays, because {kept / path} is in the way. Move that first.")
    try:
        for path in paths:
            (kept / path).parent.mkdir(parents=True, exist_ok=True)
            (worktree.top / path).rename(kept / path)
    except OSError as error:
        raise GoalwardError(f"The worktree stays: not all could be moved to {kept}. {error}") from None
    return f"Files that are in no commit were moved to {kept}: {listed(paths, 20)}." if paths else ""


def set_aside(worktree: Worktree, goals: Sequence[Goal], *, purging: bool = False) -> str:
    """Names the patches of the tasks that are set aside. A purge would delete them, so it gets copies."""
    told = []
    for task in (task for goal in goals for task in tasks_of(goal)):
        if (patch := task.patch) and Path(patch).is_file():
            if purging:
                _kept_folder(worktree).mkdir(parents=True, exist_ok=True)
                patch = str(shutil.copy(patch, _kept_folder(worktree)))
            told.append(f"The work on task {task.id} is set aside, in the patch {patch}.")
    return " ".join(told)


def kept_branches(worktree: Worktree) -> str:
    """Names the branches that hold edits made during a merge.

    It is repeated until the user deletes them, since a killed merge never got to say so.
    """
    kept = (
        name for name in branches(Path(worktree.repository)) if name.startswith(f"{worktree.branch}-kept-")
    )
    return " ".join(
        f"What changed in the worktree during a merge is on the branch {name}." for name in sorted(kept)
    )


def _kept_folder(worktree: Worktree) -> Path:
    return Path(f"{worktree.path}-kept")


def _user_has(worktree: Worktree, path: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(worktree.top / path, Path(worktree.repository, path), shallow=False)
    return False
