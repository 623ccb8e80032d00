"""Files can change while an assessment runs. This tells a check's own output from a change that voids it."""

from collections.abc import Callable, Sequence

from goalward.goal.evidence import Drift, FileChange
from goalward.goal.state import Assessment

# A formatter may need several passes. So a project file counts as output only after this many restarts.
PROJECT_FILE_RESTARTS = 2


def drift_of(
    assessment: Assessment,
    tree: str,
    changes: Sequence[FileChange],
    since_start: Sequence[FileChange],
    is_source: Callable[[str], bool],
) -> Drift:
    """`changes` lead from the tree that the stage began with to `tree`."""
    overall = {file.path: file for file in since_start}
    earlier = set(assessment.rewritten)

    def is_new(file: FileChange) -> bool:
        return file.path not in overall or overall[file.path].change == "added"

    def is_log(file: FileChange) -> bool:
        return (is_new(file) or file.path.endswith(".log")) and not is_source(file.path)

    def is_written(file: FileChange) -> bool:
        """Whether a check wrote it.

        A background job's log counts too, but a project file that a job changes does not.
        """
        return file.author == "check" or (file.author == "unknown" and is_log(file))

    def is_output(file: FileChange) -> bool:
        if not is_written(file):
            return False
        if not is_log(file):
            return file.path in earlier and assessment.restarts >= PROJECT_FILE_RESTARTS
        # A report may have a new name on every run.
        return file.path in earlier or (bool(earlier) and overall.get(file.path, file).author == "check")

    moved = [file for file in changes if not is_output(file)]
    kept = (path for path in earlier - {file.path for file in changes} if not is_source(path))
    return Drift(
        tree,
        moved=tuple(file.path for file in moved),
        by_user=bool(moved) and all(file.author == "user" for file in moved),
        rewritten=(*(file.path for file in changes if is_written(file)), *sorted(kept)),
        outputs=tuple(file.path for file in changes if is_output(file)),
    )
