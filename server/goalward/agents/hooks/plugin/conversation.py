"""One conversation of a client, as its owner knows it. What must outlast the owner is kept in its folder."""

import contextlib
import shutil
import time
from collections.abc import Container
from pathlib import Path

from msgspec import Struct

from goalward.agents.fields import Json, text
from goalward.agents.hooks.plugin.client import Client
from goalward.agents.hooks.plugin.hook import ENDPOINT, MARK, WAKE, folder_of
from goalward.agents.hooks.plugin.transcript import Transcript
from goalward.goal.evidence import ProcessId
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.processes.tree import alive, caller_of
from goalward.store.codec import decode, encode

STALE_SECONDS = 3600


class Record(Struct, frozen=True):
    workspace: str = ""
    transcript: str = ""
    process: ProcessId | None = None  # the client's, until the conversation is left
    program: str = ""
    ends_by_itself: bool = False
    escaped: bool = False  # the user has pressed Esc, and typed nothing since
    told: str = ""  # the last state of the goal that the conversation was shown


class Conversation:
    def __init__(self, client: Client, state: Path, conversation: str) -> None:
        self.client = client
        self.id = conversation
        self.folder = Path(folder_of(str(state), conversation))
        self.record = Record()
        self.goal: Goal | None = None  # the one that works here
        self._saved: Record | None = None
        self._transcript: Transcript | None = None
        with contextlib.suppress(OSError, ValueError):
            self.record = self._saved = decode((self.folder / MARK).read_text(encoding="utf-8"), Record)

    @property
    def transcript(self) -> Transcript:
        self._transcript = self._transcript or self.client.transcript(Path(self.record.transcript))
        return self._transcript

    @property
    def program(self) -> str:
        return self.record.program if Path(self.record.program).is_file() else self.client.on_path()

    @property
    def is_open(self) -> bool:
        return self.record.process is not None and alive(self.record.process)

    @property
    def can_wake(self) -> bool:
        is_deaf = self.record.escaped and not self.client.wakes_after_escape
        return self.is_open and not (is_deaf or self.record.ends_by_itself)

    @property
    def is_marked(self) -> bool:
        return self._saved is not None

    def note(self, **facts: object) -> None:
        self.record = replace(self.record, **facts)  # type: ignore[arg-type]

    def heard(self, event: Json, hook_pid: int) -> None:
        """A conversation that is resumed has a new process, so each message says where it runs."""
        if (path := text(event, "transcript_path")) not in ("", self.record.transcript):
            self._transcript = None
            self.note(transcript=path)
        if caller := caller_of(hook_pid):
            process, program, arguments = caller
            # An editor's extension brings its own copy, which need not be on PATH.
            own = self.client.name in Path(program).name or self.client.name in Path(program).parts[-3:-2]
            ends = self.client.ends_by_itself(arguments)
            self.note(process=process, program=program if own else "", ends_by_itself=ends, escaped=False)

    def mark(self, has_goal: bool) -> None:
        """The hooks of a conversation that is not marked go no further."""
        if has_goal and self.record != self._saved:
            draft = self.folder / f"{MARK}.new"
            draft.write_text(encode(self.record), encoding="utf-8")
            draft.replace(self.folder / MARK)
        elif not has_goal:
            (self.folder / MARK).unlink(missing_ok=True)
        self._saved = self.record if has_goal else None

    async def wake(self, call: str) -> None:
        await self.client.wake(self.program, self.folder, self.id, call)

    def withdraw_wake(self) -> None:
        (self.folder / WAKE).unlink(missing_ok=True)

    def forget_others(self, wanted: Container[str | None]) -> None:
        """Those whose goal has ended elsewhere, and that no hook has come back to."""
        for other in self.folder.parent.iterdir():
            with contextlib.suppress(OSError):
                is_stale = other.stat().st_mtime < time.time() - STALE_SECONDS
                if is_stale and other.name not in wanted and not (other / ENDPOINT).exists():
                    shutil.rmtree(other)

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
