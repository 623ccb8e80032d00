"""Finding a plan whose file was moved or renamed in mid-run. Blocking."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape
from itertools import islice
from pathlib import Path

from goalward.goal.errors import GoalwardError
from goalward.plans.file.model import Plan
from goalward.plans.file.reading import MAX_PLAN_BYTES, read_plan

_MOST_READ = 50


def find_moved(plan: Plan, file: Path, workspace: Path, changed: Iterable[Path], since: float) -> Path | None:
    """The file that now has most of the plan's tasks. `changed` are those that the checkpoints saw.

    They see no ignored file, so the folders around the old place are searched too, for a file of the same
    name that was put there after `since`.
    """
    seen = sorted(
        (each for each in changed if each.suffix == file.suffix), key=lambda each: each.name != file.name
    )
    titles = {item.task.title for item in plan.items}
    for candidates in (seen, _nearby(file, workspace, since)):
        shared = {each: _shared(titles, each) for each in islice(candidates, _MOST_READ)}
        best = max(shared, key=shared.__getitem__, default=None)
        if best and shared[best] * 2 > len(titles):
            return best
    return None


def _nearby(file: Path, workspace: Path, since: float) -> Iterator[Path]:
    """Files of the same name near the old place.

    The search stays in the workspace, or for a plan outside it, in the plan's own folder, since another
    project may have a file just like it.
    """
    above = file.parent.parent
    for folder in (file.parent, *[above] * above.is_relative_to(workspace)):
        for pattern in ("", "*/", "*/*/")[: 3 if file.is_relative_to(workspace) else 2]:
            with suppress(OSError):
                found = folder.glob(pattern + escape(file.name))
                yield from (each for each in found if each.stat().st_ctime >= since)


def _shared(titles: set[str], file: Path) -> int:
    with suppress(GoalwardError, OSError):
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_PLAN_BYTES:
            return len(titles & {item.task.title for item in read_plan(file.read_bytes(), file.name).items})
    return 0
