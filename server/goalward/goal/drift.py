"""Which changes under a running assessment void it, and which are only the output of what it ran."""

from collections.abc import Callable, Collection, Sequence

from goalward.goal.evidence import Drift, FileChange
from goalward.goal.state import Assessment


def drift_of(
    assessment: Assessment,
    tree: str,
    changes: Sequence[FileChange],
    since_start: Sequence[FileChange],
    known_outputs: Collection[str],
    is_source: Callable[[str], bool],
) -> Drift:
    """`changes` lead from the tree that the stage began with to `tree`."""
    overall = {file.path: file for file in since_start}
    earlier = set(assessment.rewritten)

    def is_written(file: FileChange) -> bool:
        """A job's log can be an output as well, but nothing of the project's that a job changes."""
        is_new = file.path not in overall or overall[file.path].change == "added"
        is_log = (is_new or file.path.endswith(".log")) and not is_source(file.path)
        return file.author == "check" or (file.author == "unknown" and is_log)

    def is_output(file: FileChange) -> bool:
        whole = overall.get(file.path, file)
        only_the_checks = whole.author == "check"
        # A report may have a new name on every run.
        report = only_the_checks and whole.change == "added" and not is_source(file.path)
        known = only_the_checks and file.path in known_outputs
        return is_written(file) and (file.path in earlier or known or (report and bool(earlier)))

    moved = [file for file in changes if not is_output(file)]
    kept = (path for path in earlier - {file.path for file in changes} if not is_source(path))
    return Drift(
        tree,
        moved=tuple(file.path for file in moved),
        by_user=bool(moved) and all(file.author == "user" for file in moved),
        rewritten=(*(file.path for file in changes if is_written(file)), *sorted(kept)),
        outputs=tuple(file.path for file in changes if is_output(file)),
    )
