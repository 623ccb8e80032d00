"""The agent as a child process, and which processes around it are its own."""

import asyncio
import contextlib
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from goalward.agents.acp.known import Profile
from goalward.goal.evidence import BackgroundProcess, ProcessId
from goalward.goal.text import one_line
from goalward.processes import sessions
from goalward.processes.shell import DETACHED
from goalward.processes.tree import MARKER, descendants, describe, end_processes, identify, marked

MAX_MESSAGE_BYTES = 64 * 1024 * 1024
_STDERR_BYTES = 600
_LOG_LINE_BYTES = 4000
_LAST_OUTPUT_SECONDS = 0.2
_EXIT_SECONDS = 0.5
# A title or other string, a control sequence, a short escape, a byte order mark or a control character.
_TERMINAL_CODE = re.compile(
    rb"\x1b[\]P^_][^\x07\x1b]*+(?:\x07|\x1b\\)|\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b[ -/]*+[0-z]"
    rb"|^\xef\xbb\xbf|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)


class _Pipes(asyncio.subprocess.SubprocessStreamProtocol):
    """Passes on the messages in standard output. Keeps the end of standard error, which must not fill up."""

    def __init__(self, on_log: Callable[[str], None]) -> None:
        super().__init__(limit=1024 * 1024, loop=asyncio.get_running_loop())
        self.exited = asyncio.Event()
        self.stderr_tail = b""
        self.line = bytearray()
        self._on_log, self._log_line = on_log, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.transport = transport

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 2:
            self.stderr_tail = (self.stderr_tail + data)[-_STDERR_BYTES:]
            *lines, self._log_line = (line[:_LOG_LINE_BYTES] for line in (self._log_line + data).split(b"\n"))
            for line in lines:
                self._on_log(line.decode(errors="replace"))
            return
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self.line = bytes(self.line + end), bytearray()
            super().pipe_data_received(fd, _message(line))
        self.line += rest
        if len(self.line) > MAX_MESSAGE_BYTES:
            self.transport.close()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()
        # Something that the agent started may hold its pipes open for ever.
        asyncio.get_running_loop().call_later(_LAST_OUTPUT_SECONDS, self.transport.close)


def _message(line: bytes) -> bytes:
    """The JSON message in a line, without terminal codes.

    Agents and their shells write to the protocol's stream as if it were a terminal.
    """
    line = line.strip()
    if not (line.startswith(b"{") and line.endswith(b"}")):
        line = _TERMINAL_CODE.sub(b"", line).strip().rpartition(b"\r")[2].lstrip()
    return line + b"\n" if line.startswith(b"{") else b""


class AgentProcess:
    def __init__(self, transport: asyncio.SubprocessTransport, pipes: _Pipes) -> None:
        assert pipes.stdin and pipes.stdout
        self.stdin, self.stdout = pipes.stdin, pipes.stdout
        self._transport, self._pipes = transport, pipes
        self._pid = transport.get_pid()
        self._helpers: set[ProcessId] = set()
        self._profile = Profile()

    @classmethod
    async def start(
        cls,
        words: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        on_log: Callable[[str], None],
        confine: Callable[[], None] | None = None,
    ) -> "AgentProcess":
        transport, pipes = await asyncio.get_running_loop().subprocess_exec(
            lambda: _Pipes(on_log), *words, cwd=folder, env=env, preexec_fn=confine, **DETACHED
        )
        sessions.remember(env.get(MARKER, ""), ProcessId(transport.get_pid(), time.time()))
        return cls(transport, pipes)

    @property
    def running(self) -> bool:
        return not self._pipes.exited.is_set()

    async def note_helpers(self, profile: Profile) -> None:
        """Call before the first prompt: what runs by then is not the agent's work."""
        self._profile = profile
        self._helpers = set(await asyncio.to_thread(descendants, self._pid))

    def work(self, goal_id: str, tools_command: Sequence[str]) -> list[BackgroundProcess]:
        """The processes that the agent's work started. Blocking.

        Goalward's other children, such as checks and the judge, carry the goal's marker too and are left out.
        """
        below = descendants(self._pid) if self.running else []
        strays = {process for process in marked(goal_id) if process.pid != self._pid}.difference(below)
        if strays:
            strays.difference_update(descendants(os.getpid()))
        found = strays.union(process for process in below if not self._is_helper(process))
        described = filter(None, map(describe, sorted(found, key=lambda process: process.pid)))
        tools = shlex.join(tools_command[1:])
        return [
            process
            for process in described
            if not (tools and process.command.endswith(tools))
            and not any(f" {probe} " in f"{process.command} " for probe in self._profile.probes)
        ]

    async def last_words(self) -> str:
        """Why the connection was lost, as far as can be told."""
        await self._exit(_EXIT_SECONDS * 4)
        if len(self._pipes.line) > MAX_MESSAGE_BYTES:
            return f"sent a message of over {MAX_MESSAGE_BYTES >> 20} MB"
        code = self._transport.get_returncode()
        if code is None:
            what = "closed its output"
        else:
            what = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"
        return f"{what}: {self.stderr_tail}" if self.stderr_tail else what

    @property
    def stderr_tail(self) -> str:
        return one_line(
            _TERMINAL_CODE.sub(b"", self._pipes.stderr_tail).decode(errors="replace"), _STDERR_BYTES
        )

    async def end(self, *, with_work: bool) -> None:
        """End the agent and its helpers, and if asked, the commands that it is running."""
        try:
            doomed = await asyncio.to_thread(self._family, with_work)
            self.stdin.close()
            await self._exit(0 if with_work else _EXIT_SECONDS)
            await asyncio.to_thread(end_processes, doomed)
            await self._exit(_EXIT_SECONDS)
        finally:
            self._transport.close()

    def _family(self, with_work: bool) -> set[ProcessId]:
        agent = identify(self._pid) if self.running else None
        if agent is None:
            return self._helpers
        below = (process for process in descendants(self._pid) if with_work or self._is_helper(process))
        return {agent, *below, *self._helpers}

    def _is_helper(self, process: ProcessId) -> bool:
        """Language servers and MCP servers may start late, but they stay in the agent's session."""
        if sys.platform != "win32" and self._profile.detaches_commands:
            with contextlib.suppress(OSError):
                if os.getsid(process.pid) == self._pid:
                    return True
        return process in self._helpers

    async def _exit(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._pipes.exited.wait(), seconds)
