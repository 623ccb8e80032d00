"""Picking what git brought in out of the changes of a period."""

from collections.abc import Collection, Mapping

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.merge import Merge3, merge_all
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.git.history import IncomingCommits, Position, incoming_commits
from goalward.checkpoints.git.incoming import as_files, delta_of
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.tracker import Tracker
from goalward.workspace.git.command import GitError

Part = tuple[Change, bool]  # and whether it was pulled


def split_pulled(
    journal: Journal,
    tracker: Tracker,
    objects: Objects,
    changes: list[Change],
    positions: Mapping[str, Position],
    settled: Collection[str],
) -> list[Part]:
    """Splits each change into consecutive parts, pulled or not. The `settled` paths are handled elsewhere."""
    scope = tracker.scope(journal)
    parts: list[Part] = []
    left = {change.path: change for change in changes}
    for prefix, start in positions.items():
        folder = scope.folder / prefix
        for incoming in incoming_commits(journal, folder, start):
            try:
                delta = delta_of(folder, prefix, incoming)
                if incoming.by_switch:
                    # A switch also takes away what the agent had just committed, leaving no trace on disk.
                    quiet = [path for path in delta if path not in left and path not in settled]
                    watched = tracker.entries(journal, filter(scope.watches_path, quiet))
                    left |= {path: Change(path, entry, entry) for path, entry in watched.items()}
                # Where a file and a folder swapped places, the change stays whole.
                delta = {
                    path: blobs for path, blobs in delta.items() if path in left and _only_files(left[path])
                }
                brought = as_files(folder, prefix, objects, delta, {path: left[path] for path in delta})
            except GitError:  # a partial clone may lack the commits' trees
                continue
            for path, (start_entry, end_entry) in _effects(objects, incoming, brought, left).items():
                parts.append((Change(path, left[path].before, start_entry), False))
                parts.append((Change(path, start_entry, end_entry), True))
                left[path] = Change(path, end_entry, left[path].after)
                parts += [(folder_change, True) for folder_change in _take_folders(left, path)]
    parts += [(change, False) for change in left.values()]
    return [(change, pulled) for change, pulled in parts if change.before != change.after]


def _effects(
    objects: Objects, incoming: IncomingCommits, brought: Mapping[str, Change], seen: Mapping[str, Change]
) -> dict[str, tuple[Entry | None, Entry | None]]:
    """Each file just before and after those commits came in.

    A conflict counts as the work of whoever resolved it.
    """
    if incoming.by_switch:
        return {path: (change.before, change.after) for path, change in brought.items()}
    merges = {path: Merge3(each.before, each.after, seen[path].before) for path, each in brought.items()}
    merged = merge_all(objects, list(merges.values()))
    return {path: (merge.onto, merged[merge].entry) for path, merge in merges.items()}


def _only_files(change: Change) -> bool:
    return change == change.of_files()


def _take_folders(left: dict[str, Change], path: str) -> list[Change]:
    """Takes this path's parent folders out of `left`, since git made or removed those too."""
    taken = []
    while path := path.rpartition("/")[0]:
        if path in left and not left[path].concerns_a_file:
            taken.append(left.pop(path))
    return taken
