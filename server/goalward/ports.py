"""The three things outside Goalward: an agent, a model and an editor."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, BackgroundProcess, Origin, ToolCall, Usage
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Cause

FAILED_CALL = "✗"  # begins the text of a tool call that was denied or failed


class Activity(Struct, frozen=True):
    """A piece of a turn as it streams. It is shown and never stored.

    A `tool` activity comes as each call begins, and one with no text as it ends, where the agent tells.
    """

    kind: Literal["message", "thought", "tool"]
    text: str
    is_late: bool = False  # it is the rest of the reply of a turn that has just ended


class BufferEdit(Struct, frozen=True):
    """In an editor, a file's content went from `base`, where that is known, to `text`."""

    file: Path
    base: bytes | None
    text: bytes


class AgentSetup(Struct, frozen=True):
    """`env` holds the marker that every process of this goal must inherit."""

    folder: Path
    goal_id: str
    conversation: str | None = None  # to continue, where the agent can
    env: Mapping[str, str] = {}
    tools_command: Sequence[str] = ()  # starts the goal tools' MCP server on stdio
    tools_env: Mapping[str, str] = {}
    cost: float = 0.0  # what the agent has reported for `conversation` so far
    model: str | None = None  # as the user named it
    follows: str | None = None  # the conversation that a new one takes over from
    # Only an agent that is a child process heeds these two.
    unset: Sequence[str] = ()  # variables that it must not inherit
    writes_only_in: Sequence[Path] | None = None  # which needs Landlock


class AgentListener(Protocol):
    """What an agent reports, on the event loop."""

    def conversation_opened(self, conversation: str) -> None:
        """The goal is now bound to this conversation."""

    async def turn_started(self, origin: Origin, text: str) -> None:
        """A turn began that `prompt` did not ask for. Hold it, if possible, until this returns.

        If a turn is running, the two count as one and end with one `turn_ended`.
        """

    def activity(self, activity: Activity) -> None:
        """Also proves that the turn is alive, so an empty text is useful."""

    def needs_user(self, reason: str | None) -> None:
        """The running turn waits for the user in the agent's own interface, or (None) goes on."""

    async def permission(self, call: ToolCall) -> bool:
        """May the agent make this call? The user may be asked, so this can take any time.

        Cancelling the call withdraws the question.
        """

    def boundary_denial(self, call: ToolCall) -> str | None:
        """For an agent with approvals of its own: why this call must be denied, if it must."""

    def turn_ended(self, attempt: Attempt) -> None:
        """Exactly once for each turn, however it ends, the agent's death included."""

    def stopped_by_user(self) -> None:
        """The user pressed the agent's own stop button."""

    def halted(self, cause: Cause, reason: str) -> None:
        """The conversation cannot go on until the user does something."""


class SilentListener:
    """For an agent that works on no goal: it hears nothing and refuses everything."""

    def conversation_opened(self, conversation: str) -> None: ...

    async def turn_started(self, origin: Origin, text: str) -> None: ...

    def activity(self, activity: Activity) -> None: ...

    def needs_user(self, reason: str | None) -> None: ...

    async def permission(self, call: ToolCall) -> bool:
        return False

    def boundary_denial(self, call: ToolCall) -> str | None:
        return "No tool may be used here."

    def turn_ended(self, attempt: Attempt) -> None: ...

    def stopped_by_user(self) -> None: ...

    def halted(self, cause: Cause, reason: str) -> None: ...


class Agent(Protocol):
    """One conversation. Each turn's end is answered by one `prompt` or one `release`."""

    async def connect(self) -> None:
        """Start the agent and open its conversation, or raise GoalwardError."""

    async def prompt(self, text: str) -> None:
        """Start a turn, reconnecting if need be. Any failure is reported through `turn_ended`."""

    async def release(self) -> None:
        """No prompt follows for now. Harmless when nothing is held."""

    async def cancel(self) -> None:
        """End the running turn. `turn_ended` follows soon, even if the agent does not obey."""

    async def user_is_next(self) -> bool:
        """Asked just before the goal would end: has the user queued a message in the agent's own interface?

        If so, let it start its turn, and report that with `turn_started`. Until then, this is asked again.
        """

    async def processes(self) -> list[BackgroundProcess]:
        """The live processes that the agent's work started, without the agent's own."""

    async def close(self) -> None: ...


@runtime_checkable
class Renewable(Protocol):
    """An agent that can leave its conversation for a new one without being started again."""

    async def begin_again(self) -> bool:
        """False if it cannot do so now. It must then be closed."""


class Completion(Struct, frozen=True):
    text: str
    usage: Usage = Usage()
    truncated: bool = False  # it ran into the output limit


class ModelError(GoalwardError):
    """`permanent` errors, such as a wrong key or an unknown model, are not worth a retry."""

    def __init__(self, message: str | Message, *remedies: Remedy, permanent: bool = False) -> None:
        super().__init__(message, *remedies)
        self.permanent = permanent


class NoModel(ModelError):
    """A model that nobody asked for, and that turns out not to be there. The work can do without it."""

    def __init__(self, message: str) -> None:
        super().__init__(message, permanent=True)


class RateLimited(ModelError):
    """The goal waits this out, so nobody below it retries. `retry_after` is in seconds, where it is known."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TooLong(ModelError):
    """The model did not take the whole question. About `share` of it would fit, where that is known."""

    def __init__(self, message: str, share: float | None = None, usage: Usage | None = None) -> None:
        super().__init__(message, permanent=True)
        self.share = share
        self.usage = usage  # of an answer to the part that it took


Schema = Mapping[str, object]  # JSON Schema


class Model(Protocol):
    async def complete(
        self, instructions: str, question: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        """One try at one answer, with no memory of earlier ones. Raises ModelError.

        A model that can be held to `schema` is; the others have only the instructions.
        """

    async def close(self) -> None: ...


class Editor(Protocol):
    def settings(self, folder: Path) -> Mapping[str, object]:
        """The `goalward.*` settings, nested as in config.yaml."""

    def judge_key(self) -> str | None:
        """A key from the editor's secret storage."""

    def unsaved_files(self) -> frozenset[Path]: ...

    def unsaved_edits(self) -> list[BufferEdit]: ...

    async def choose(self, question: str, options: Sequence[str]) -> str | None:
        """None if the user dismisses it. An editor that cannot ask takes the first."""

    def has_chat(self) -> bool: ...

    def chat_agent(self, setup: AgentSetup, listener: AgentListener) -> Agent | None:
        """The editor's own agent, if it has one."""

    def model(self, timeout: float) -> Model | None:
        """The editor's own model, if it has one."""
