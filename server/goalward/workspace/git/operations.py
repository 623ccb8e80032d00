"""Which git operation a checkout is in the middle of. Blocking."""

from pathlib import Path

from goalward.workspace.git.as_user import succeeds
from goalward.workspace.git.repository import Repository, read_text

_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "`git am`",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "BISECT_START": "bisect",
}
_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


def under_way(top: Path) -> str | None:
    if (repository := Repository.at(top)) is None:
        return None
    git_dir = repository.git_dir
    for name, what in (_FILES | _REFS).items():
        if (git_dir / name).exists():
            return what
    # The reftable format keeps these refs in its tables, which only git can read.
    if (repository.common_dir / "reftable").is_dir():
        for name, what in _REFS.items():
            if succeeds(top, "rev-parse", "--quiet", "--verify", name):
                return what
    # When a conflict in a series has been committed by hand, only the list of remaining commits shows that
    # the series is under way.
    if remaining := read_text(git_dir / "sequencer" / "todo"):
        return "revert" if remaining.startswith("revert") else "cherry-pick"
    return None
