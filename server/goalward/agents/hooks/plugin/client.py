"""All that Goalward must know about a client that takes the plugin."""

import json
import re
import shutil
import time
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from goalward.agents.failures import AgentFailure
from goalward.agents.fields import Json, text
from goalward.agents.hooks.dialect import Dialect
from goalward.agents.hooks.plugin.programs import Ran
from goalward.agents.hooks.plugin.transcript import Transcript
from goalward.agents.hooks.plugin.words import command_in, ref_in
from goalward.agents.hooks.request import Message
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace
from goalward.ports import Completion

PLUGIN = "goalward@goalward"

_COMMAND = re.compile(r"(?<![\w./~})-])[$/]goalward(?::goalward)?(?![\w/.-])")
_RUNS_A_CLIENT = re.compile(r"(?<![\w.-])(?:claude|codex)\s")
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")


class Client(Dialect):
    name: str  # of its program
    title: str
    command: str  # as the user types it
    login: str
    after_install: str
    # The arguments of its own commands for these jobs.
    installing: tuple[str, ...]
    removing: tuple[str, ...]
    one_prompt: tuple[str, ...]  # takes the prompt on its input, keeps no record, and ends
    # It lets the agent stop, whatever the hook says, after one more than this in a row with no tool call.
    most_idle_turns: int | None = None
    wakes_after_escape: bool

    @abstractmethod
    def transcript(self, path: Path) -> Transcript: ...

    @abstractmethod
    def ends_by_itself(self, arguments: Sequence[str]) -> bool:
        """Whether a client that was started so takes one prompt, with no user to follow it up."""

    @abstractmethod
    async def wake(self, program: str, folder: Path, conversation: str, call: str) -> None:
        """`folder` is Goalward's, for this conversation. Raises OSError."""

    @abstractmethod
    async def judging(self, program: str, folder: Path, instructions: str) -> list[str]:
        """The arguments with which it answers its input, with no tools and no plugins, in that folder."""

    @abstractmethod
    def read_answer(self, ran: Ran) -> Completion | AgentFailure | None:
        """None if it did not get as far as its model."""

    @property
    def no_hooks(self) -> str:
        return f"{self.title} has stopped running Goalward's hooks. `goalward doctor` tests them."

    @property
    def what_to_type(self) -> str:
        return f"Type `{self.command} resume` in {self.title} to go on."

    def on_path(self) -> str:
        return shutil.which(self.name) or self.name

    def read_message(self, event: Json) -> Message | None:
        name, prompt, words = (
            event.get("hook_event_name"),
            text(event, "prompt"),
            command_in(self.name, event),
        )
        if "agent_id" in event and name not in _TOOL_EVENTS:
            return None
        return Message(
            conversation=text(event, "session_id"),
            text=prompt if words is None else f"/goalward {text(words)}",
            transcript=Path(text(event, "transcript_path")),
            ref=ref_in(prompt) if words is None else None,
            may_command=words is not None,
            request=text(event, "turn_id") or text(event, "prompt_id"),
        )

    def read_ending(self, event: Json, call: HookCall) -> None:
        call.call = replace(call.call, ended=time.time())
        call.ending.outcome = "completed"
        call.ending.printed_in_all(text(event, "tool_response"))


def forges_command(call: ToolCall, given: object) -> bool:
    """A file may well mention the command, and so may a search. A prompt or a message may not hold it."""
    if call.kind == "execute":
        return bool(_RUNS_A_CLIENT.search(call.command or "") and _COMMAND.search(call.command or ""))
    values = given.values() if call.kind == "other" and isinstance(given, dict) else ()
    return any(_COMMAND.match(value.lstrip()) for value in values if isinstance(value, str))


def json_lines(output: str) -> list[object]:
    records = []
    for line in output.split("\n"):
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return records
