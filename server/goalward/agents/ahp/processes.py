"""The host starts the agent's processes, so they carry its harnesses' markers and not the goal's."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from goalward.agents.ahp.connection import SNAPSHOT
from goalward.agents.call_times import CallTimes
from goalward.agents.fields import field, items, text
from goalward.goal.evidence import BackgroundProcess, ProcessId
from goalward.processes.tree import carrying, descendants, describe, marked, works_in

_COPILOT_MARKER = "COPILOT_AGENT_SESSION_ID"
_MARKERS = (_COPILOT_MARKER, "CLAUDECODE", "CODEX_THREAD_ID")
_SUPERVISORS = ("__copilot_", "codex-linux-sandbox", "bwrap --as-pid-1", "--sandbox-policy-cwd")
_SLACK_SECONDS = 2.0  # a start time is that inexact, and Goalward hears of a call a little late
_MOST_COMMANDS = 2000


class Jobs:
    """What a chat's commands have left running.

    Copilot tells the value of its marker. The other harnesses do not, so their jobs are the marked processes
    in the folder that began during one of the chat's commands, or when the host says that a job did.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._runtime_sessions: set[str] = set()
        self._running: dict[str, CallTimes] = {}
        self._commands: deque[CallTimes] = deque(maxlen=_MOST_COMMANDS)

    def note(self, action: object) -> None:
        kind, key = text(action, "type"), text(action, "toolCallId")
        if kind == SNAPSHOT:
            for work in items(action, "state", "backgroundWork"):
                self._note_work(work)
        elif kind == "chat/backgroundWorkSet":
            self._note_work(field(action, "work"))
        elif session := text(action, "usage", "_meta", "vscode.modelCall", "sdkSessionId"):
            self._runtime_sessions.add(session)
        elif kind == "chat/toolCallStart" and text(action, "_meta", "toolKind") == "terminal":
            self._running[key] = CallTimes(time.time())
            self._commands.append(self._running[key])
        elif kind == "chat/toolCallComplete" or field(action, "approved") is False:
            self._running.pop(key, CallTimes()).end()
        elif kind in ("chat/turnComplete", "chat/turnCancelled", "chat/error"):
            while self._running:
                self._running.popitem()[1].end()

    async def running(self) -> list[BackgroundProcess]:
        """The programs with which a harness supervises or confines a command are left out."""
        return await asyncio.to_thread(self._find, tuple(self._runtime_sessions), tuple(self._commands))

    def _note_work(self, work: object) -> None:
        if text(work, "kind") == "shell":
            with suppress(ValueError):
                began = datetime.fromisoformat(text(work, "startedAt")).timestamp()
                self._commands.append(CallTimes(began, began))

    def _find(self, sessions: Sequence[str], commands: Sequence[CallTimes]) -> list[BackgroundProcess]:
        found = [process for session in sessions for process in marked(session, _COPILOT_MARKER)]
        for process in carrying(_MARKERS) if commands and not sessions else ():
            if any(_began_in(process, each) for each in commands) and works_in(process.pid, self._folder):
                found += [process, *descendants(process.pid)]
        jobs = filter(None, map(describe, dict.fromkeys(found)))
        return [job for job in jobs if not any(word in job.command for word in _SUPERVISORS)]


def _began_in(process: ProcessId, command: CallTimes) -> bool:
    began, ended = command.began or 0.0, command.ended or time.time()
    return began - _SLACK_SECONDS <= process.started <= ended + _SLACK_SECONDS
