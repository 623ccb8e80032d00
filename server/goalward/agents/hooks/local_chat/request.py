"""Follows one chat request to its end. No hook fires for a cancel, an approval or the request limit."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from goalward.agents.hooks.local_chat.window import ChatWindow
from goalward.agents.hooks.request import Message, RequestState

LOOK_SECONDS = 1.5
LONGEST_LOOK_SECONDS = 20.0
# A look at a long chat is work for the editor, so it gets at most this share of the time.
LOOK_SHARE = 0.1

# A message that the user has queued starves for as long as one request goes on.
TURNS_PER_REQUEST = 4


@dataclass
class ChatRequest:
    message: Message
    sent: asyncio.Future[RequestState] | None  # the editor's answer, if Goalward sent the message
    turns: int = 0
    rounds: int = 0

    def has_room(self, limit: int) -> bool:
        """Whether another turn should run inside this request, rather than in a new one."""
        return self.turns < TURNS_PER_REQUEST and self.rounds < limit / 2

    async def ending(self, window: ChatWindow, report: Callable[[RequestState], None]) -> RequestState:
        """`report` is told whenever the request is seen to run or to wait."""
        state = await asyncio.shield(self.sent) if self.sent else RequestState("running")
        delay = LOOK_SECONDS
        while state.kind in ("running", "waiting", "unknown"):
            if state.kind != "unknown":
                report(state)
            await asyncio.sleep(delay)
            began = time.monotonic()
            state = await window.look(self.message.conversation, self.message.text)
            delay = min(max(LOOK_SECONDS, (time.monotonic() - began) / LOOK_SHARE), LONGEST_LOOK_SECONDS)
        return state
