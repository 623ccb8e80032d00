"""Splitting what changed during an attempt into the agent's part and everyone else's."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from goalward.checkpoints.entry import Change, Entry
from goalward.checkpoints.history import IncomingCommits, Position, incoming_commits
from goalward.checkpoints.incoming import as_files, delta_of
from goalward.checkpoints.journal import Journal
from goalward.checkpoints.merge import Merge3, merge_all
from goalward.checkpoints.objects import Objects
from goalward.checkpoints.tracker import Tracker
from goalward.workspace.git.command import GitError


@dataclass
class Attribution:
    own: list[Change] = field(default_factory=list)  # in order; a branch switch can split a path's in two
    foreign: list[Change] = field(default_factory=list)  # leaves out what a switch took away for now


def by_someone_else(
    folder: Path, change: Change, saved: Collection[str], named: Collection[str], ended_at: float | None
) -> bool:
    if change.path in saved and change.path not in named:
        return True
    if ended_at is None or (change.after is None and change.path in named):
        return False
    if change.after and change.after.is_folder and not change.concerns_a_file:
        return False  # a folder's time is that of its latest entry
    # A deletion leaves its time on the nearest folder that is left.
    path = folder / change.path
    status = next(each for each in (path, *path.parents) if os.path.lexists(each)).lstat()
    return max(status.st_mtime, status.st_ctime) > ended_at


def without_arrivals(
    journal: Journal,
    tracker: Tracker,
    objects: Objects,
    changes: list[Change],
    positions: Mapping[str, Position],
    users: Collection[str],
) -> Attribution:
    """`changes` are the agent's but for what git brought in; `users` are paths already ruled out."""
    scope = tracker.scope(journal)
    result = Attribution()
    left = {change.path: change for change in changes}
    for prefix, start in positions.items():
        folder = scope.folder / prefix
        for incoming in incoming_commits(journal, folder, start):
            try:
                delta = delta_of(folder, prefix, incoming)
                if incoming.by_switch:
                    # A switch also takes away what the agent had just committed, leaving no trace on disk.
                    quiet = [path for path in delta if path not in left and path not in users]
                    watched = tracker.entries(journal, filter(scope.watches_path, quiet))
                    left |= {path: Change(path, entry, entry) for path, entry in watched.items()}
                delta = {path: blobs for path, blobs in delta.items() if path in left}
                seen = {path: left[path].of_files() for path in delta}
                brought = as_files(folder, prefix, objects, delta, seen)
            except GitError:  # a partial clone may lack the commits' trees
                continue
            reached = _account_for(objects, incoming, brought, seen, result)
            for path, entry in reached.items():
                folder_stays = entry is None and seen[path].after is None
                left[path] = Change(path, left[path].after if folder_stays else entry, left[path].after)
            _drop_folders(left, reached)
    result.own += [change for change in left.values() if change.before != change.after]
    return result


def _account_for(
    objects: Objects,
    incoming: IncomingCommits,
    brought: Mapping[str, Change],
    seen: Mapping[str, Change],
    result: Attribution,
) -> dict[str, Entry | None]:
    """Returns each file as it was once those commits were in."""
    if incoming.by_switch:
        before_switch = (Change(path, seen[path].before, each.before) for path, each in brought.items())
        result.own += [change for change in before_switch if change.before != change.after]
        return {path: change.after for path, change in brought.items()}
    merges = {path: Merge3(each.before, each.after, seen[path].before) for path, each in brought.items()}
    carried = merge_all(objects, list(merges.values()))
    reached = {}
    for path, merge in merges.items():
        entry, clean = carried[merge]
        # A conflict that was settled by taking the incoming file whole holds nothing of the agent's.
        reached[path] = merge.changed if not clean and merge.changed == seen[path].after else entry
        result.foreign.append(Change(path, seen[path].before, reached[path]))
    return reached


def _drop_folders(left: dict[str, Change], paths: Collection[str]) -> None:
    """Git made and removed the folders on the way to these paths."""
    for path in paths:
        while path := path.rpartition("/")[0]:
            if path in left and not left[path].concerns_a_file:
                del left[path]
