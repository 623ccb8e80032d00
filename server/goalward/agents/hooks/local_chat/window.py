"""What the chat agent needs from the editor's window."""

from typing import Protocol

from msgspec import Struct

from goalward.agents.hooks.request import RequestState
from goalward.goal.messages import Message


class Terminal(Struct, frozen=True):
    """A terminal that some chat's agent opened. `pid` is its shell's."""

    pid: int
    command: str | None  # the latest, where the shell reports it
    output: str


class ChatWindow(Protocol):
    @property
    def request_limit(self) -> int:
        """How many model calls the editor allows in one request."""

    async def obstacle(self) -> Message | None:
        """Why chat or its hooks cannot work in this window, if that is known."""

    async def may_take_focus(self, *, ask: bool) -> bool:
        """Whether a chat can be woken with no key of the user's landing in it. With `ask`, waits until so."""

    async def send(self, conversation: str | None, goal_id: str, ref: str) -> RequestState:
        """Wake a chat, or a new one, with a message that carries `ref`. Returns when it ends or waits."""

    async def look(self, conversation: str, message: str) -> RequestState:
        """The state of the chat's latest request, which began with `message`."""

    async def cancel(self, conversation: str, message: str) -> None: ...

    async def terminals(self) -> list[Terminal]: ...
