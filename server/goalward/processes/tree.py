"""Finding and ending a goal's processes. Everything here blocks.

They are found by a variable in their environment, which stays with a process that has left its parent,
and by the sessions that were started for the goal.
psutil is imported on use, to keep it off the start-up path.
"""

import os
import shlex
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from goalward.goal.evidence import BackgroundProcess, ProcessId
from goalward.goal.text import one_line
from goalward.processes import sessions
from goalward.processes.printed import latest_output, redacted

if TYPE_CHECKING:
    import psutil

MARKER = "GOALWARD_GOAL"
# Set to the goal's id in a command that must get an interrupt, and time to clean up, before it is ended.
CLEANS_UP = "GOALWARD_CLEANS_UP"

# Linux derives start times from a boot time in whole seconds, which moves as the clock is adjusted.
_START_TOLERANCE = 1.5
_GRACE = 2.0
_CLEAN_UP = 10.0
_MOST_ROUNDS = 5
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh")

T = TypeVar("T")


def identify(pid: int) -> ProcessId | None:
    """None unless `pid` is a live process. A zombie is dead."""
    started = _ask(pid, lambda process: None if process.status() == "zombie" else process.create_time())
    return None if started is None else ProcessId(pid, started)


def alive(process: ProcessId) -> bool:
    current = identify(process.pid)
    return current is not None and abs(current.started - process.started) < _START_TOLERANCE


def describe(process: ProcessId, secrets: Sequence[str] = ()) -> BackgroundProcess | None:
    if not alive(process):
        return None
    command = _ask(process.pid, lambda found: _command_line(found.cmdline()) or found.name()) or ""
    file = output_file(process.pid)
    return BackgroundProcess(
        process, one_line(redacted(command, secrets), 500), latest_output(file, secrets) if file else None
    )


def output_file(pid: int) -> Path | None:
    """The regular file that a process prints to, or else that one of its descendants does."""
    if own := _own_output_file(pid):
        return own
    return next(filter(None, (_own_output_file(child.pid) for child in descendants(pid))), None)


def marked(goal_id: str, marker: str = MARKER) -> list[ProcessId]:
    """The live processes that carry the marker or are in one of the goal's sessions, oldest first."""
    return _identified(_members(_pids(), marker, goal_id, _sessions_of(goal_id) if marker == MARKER else ()))


def carrying(markers: Sequence[str]) -> list[ProcessId]:
    """The live processes that have any of these variables, whatever its value, oldest first."""
    return _identified(pid for pid in _strangers() if any(_variable(pid, name) for name in markers))


def works_in(pid: int, folder: Path) -> bool:
    return bool(_ask(pid, lambda process: Path(process.cwd()).is_relative_to(folder)))


def descendants(pid: int) -> list[ProcessId]:
    return _identified(child.pid for child in _ask(pid, lambda found: found.children(recursive=True)) or ())


def enclosing_goals() -> frozenset[str]:
    """The goals that this process works for. Ancestors count, so unsetting the marker changes nothing."""
    values = [os.environ.get(MARKER), *(_variable(pid, MARKER) for pid in lineage(os.getpid()))]
    return frozenset(filter(None, values))


def inherits(name: str, value: str) -> bool:
    """Whether this process or an ancestor has that value in its environment."""
    return os.environ.get(name) == value or any(_variable(pid, name) == value for pid in lineage(os.getpid()))


def environment_of(pid: int) -> dict[str, str]:
    return _ask(pid, lambda process: process.environ()) or {}


def arguments_of(pid: int) -> list[str]:
    return _ask(pid, lambda process: process.cmdline()) or []


def caller_of(pid: int) -> tuple[ProcessId, str, list[str]] | None:
    """The nearest ancestor that is not a shell, with its program and its command line."""

    def find(process: "psutil.Process") -> tuple[ProcessId, str, list[str]] | None:
        caller = next((each for each in process.parents() if Path(each.name()).stem not in _SHELLS), None)
        return (
            (ProcessId(caller.pid, caller.create_time()), caller.exe(), caller.cmdline()) if caller else None
        )

    return _ask(pid, find)


def end_processes(processes: Iterable[ProcessId]) -> None:
    """Terminate them, and kill those that outlast a short grace. Returns once they are gone."""
    left = [process for process in processes if process.pid != os.getpid() and alive(process)]
    for process in left:
        _ask(process.pid, lambda found: found.terminate())
    left = outlasting(left, _GRACE)
    for process in left:
        _ask(process.pid, lambda found: found.kill())
    outlasting(left, _GRACE)


def interrupt(pids: Iterable[int]) -> None:
    """Sends Ctrl-C to their process groups, and gives them time to clean up.

    Windows cannot send it to a detached process.
    """
    if sys.platform != "win32":
        groups = set(map(_group, pids)) - {None, os.getpgrp()}
        members = _identified(pid for pid in _pids() if _group(pid) in groups) if groups else []
        for group in filter(None, groups):
            with suppress(OSError):
                os.killpg(group, signal.SIGINT)
        outlasting(members, _CLEAN_UP)


def outlasting(processes: Sequence[ProcessId], seconds: float) -> list[ProcessId]:
    """Wait for them to exit, and return those that have not after `seconds`."""
    deadline = time.monotonic() + seconds
    left = list(processes)
    while (left := [process for process in left if alive(process)]) and time.monotonic() < deadline:
        time.sleep(0.01)
    return left


def sweep(goal_id: str, spare: ProcessId | None = None) -> None:
    """End the goal's processes and their descendants, but leave `spare` able to finish its work."""

    def find() -> set[int]:
        pids = _families(_members(_strangers(), MARKER, goal_id, _sessions_of(goal_id)))
        return pids - _needed_by(spare.pid, pids) if spare and alive(spare) else pids

    _end_all(find)


def end_run(marker: str, value: str, session: int) -> None:
    """End all that one command started: whatever has its marker or its session, and their descendants."""
    _end_all(lambda: _families(_members(_strangers(), marker, value, {session})))


def _members(pids: Iterable[int], marker: str, value: str, own_sessions: Container[int]) -> set[int]:
    return {pid for pid in pids if _session(pid) in own_sessions or _variable(pid, marker) == value}


def _sessions_of(goal_id: str) -> set[int]:
    """The goal's live sessions.

    Those that are over are forgotten, since other programs reuse their numbers.
    """
    leaders = sessions.leaders(goal_id)
    inhabited = set(map(_session, _pids())) if leaders else set()
    own = {
        leader.pid
        for leader in leaders
        if leader.pid in inhabited
        and ((holder := identify(leader.pid)) is None or holder.started < leader.started + _START_TOLERANCE)
    }
    if over := {leader.pid for leader in leaders} - own:
        sessions.forget(goal_id, over)
    return own


def _end_all(find: Callable[[], set[int]]) -> None:
    """Looks again after each round, since a process can start another while it is being ended."""
    tried: set[ProcessId] = set()
    for _ in range(_MOST_ROUNDS):
        found = [process for process in _identified(find()) if process not in tried]
        if not found:
            return
        end_processes(found)
        tried.update(found)


def _needed_by(pid: int, candidates: set[int]) -> set[int]:
    """The processes that `pid` needs: its descendants, the rest of its pipeline, and its launchers, which
    would pass a signal on to it.
    """
    needed: set[int] = set()
    added = {pid}
    while added:
        needed |= _families(added)
        written = {_pipe(member, stream) for member in needed for stream in (1, 2)} - {None}
        read = {_pipe(member, 0) for member in needed} - {None}
        added = {
            other for other in candidates - needed if _pipe(other, 0) in written or _pipe(other, 1) in read
        }
    return needed | lineage(pid)


def _ask(pid: int, question: Callable[["psutil.Process"], T]) -> T | None:
    """None for a process that is gone, or is not ours to look at."""
    import psutil

    with suppress(psutil.Error, OSError, OverflowError):
        return question(psutil.Process(pid)) if pid > 0 else None
    return None


def _pids() -> list[int]:
    import psutil

    return psutil.pids()


def _strangers() -> set[int]:
    """Every process but this one and its ancestors, which no sweep may end."""
    return set(_pids()) - lineage(os.getpid())


def _identified(pids: Iterable[int]) -> list[ProcessId]:
    return sorted(filter(None, map(identify, pids)), key=lambda process: (process.started, process.pid))


def lineage(pid: int) -> set[int]:
    return {pid, *(parent.pid for parent in _ask(pid, lambda process: process.parents()) or ())}


def _families(roots: set[int]) -> set[int]:
    if not roots:
        return set()
    children = defaultdict(list)
    for pid in _pids():
        children[_ask(pid, _parent)].append(pid)
    members = list(roots)
    for member in members:
        members.extend(children.pop(member, ()))
    return set(members)


def _parent(process: "psutil.Process") -> int | None:
    # Unlike `ppid`, this notices a dead parent's reused pid, which Windows goes on reporting.
    parent = process.parent()
    return parent.pid if parent else None


def _variable(pid: int, name: str) -> str | None:
    if sys.platform != "linux":
        return _ask(pid, lambda process: process.environ().get(name))
    # Every process on the machine is asked on every turn, and psutil takes six times as long over each.
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as file:  # noqa: PTH123
        _, found, rest = (b"\0" + file.readall()).rpartition(b"\0%s=" % name.encode())
        return os.fsdecode(rest.partition(b"\0")[0]) if found else None
    return None


def _session(pid: int) -> int | None:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getsid(pid)
    return None


def _group(pid: int) -> int | None:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(pid)
    return None


def _pipe(pid: int, stream: int) -> str | None:
    """Names the pipe behind a standard stream. Only Linux tells."""
    with suppress(OSError):
        target = str(Path(f"/proc/{pid}/fd/{stream}").readlink())
        return target if target.startswith("pipe:") else None
    return None


def _own_output_file(pid: int) -> Path | None:
    if sys.platform == "win32":
        from goalward.processes.windows_streams import printed_file

        path = printed_file(pid)
    else:
        files = {file.fd: file.path for file in _ask(pid, lambda process: process.open_files()) or ()}
        path = files.get(1) or files.get(2)
    return Path(path) if path else None


def _command_line(words: list[str]) -> str:
    # Arguments need not be UTF-8, and lone surrogates could be neither stored nor sent.
    return os.fsencode(shlex.join(words)).decode(errors="replace")
