"""Noticing what a turn changed outside the goal's folder, where no checkpoint is taken. Blocking."""

import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.disk.scan import Scan
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import ToolCall
from goalward.workspace.paths.names import shown
from goalward.workspace.scope import Frozen, Scope

_CLOCK_LAG = 0.02  # files get their times from a coarser clock


def changed_elsewhere(
    folder: Path, calls: Iterable[ToolCall], others: Iterable[Path], since: float, saved: Collection[Path]
) -> tuple[str, ...]:
    """What tool calls edited, and what changed in the `others` folders without the user saving it."""
    edited = (Path(folder, path) for call in calls if call.kind == "edit" for path in call.paths)
    files = {file for file in map(_resolved, edited) if not _is_agents_own(file)}
    files |= {file for other in others for file in _written(other, since) if file not in saved}
    return tuple(sorted(shown(str(file)) for file in files if not file.is_relative_to(folder)))


def _written(folder: Path, since: float) -> Iterator[Path]:
    start = (since - _CLOCK_LAG) * 10**9
    with suppress(GoalwardError, OSError):
        for visit in Scan(Scope(folder, Frozen(), learning=True), {}).visits():
            for name, (mode, _, _, changed) in visit.found.items():
                if changed >= start and not stat.S_ISDIR(mode):
                    yield folder / visit.prefix / name


def _resolved(file: Path) -> Path:
    with suppress(OSError, ValueError, RuntimeError):
        return file.resolve()
    return file


def _is_agents_own(file: Path) -> bool:
    """Agents keep their plans and memories in hidden folders of the home."""
    return file.is_relative_to(Path.home()) and str(file.relative_to(Path.home())).startswith(".")
