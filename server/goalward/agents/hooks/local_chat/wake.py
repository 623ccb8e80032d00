"""Wakes an idle chat. The message is only a call: the hook that it fires carries the instructions."""

import asyncio
import secrets

from goalward.agents.hooks.local_chat.window import ChatWindow
from goalward.agents.hooks.request import RequestState

HOOK_SECONDS = 120
NO_HOOKS = (
    "VS Code's chat did not run Goalward's hooks. They need the Local agent, and a policy can turn them off."
)


class Waker:
    def __init__(self, window: ChatWindow, goal_id: str) -> None:
        self._window = window
        self._goal_id = goal_id
        self._sent: dict[str, asyncio.Task[RequestState]] = {}
        self._strayed = False
        self.heard = False  # a hook came from the chat since the call, so it is queued behind other work

    def sent(self, ref: str) -> bool:
        return ref in self._sent

    def arrived(self, ref: str) -> asyncio.Task[RequestState] | None:
        return self._sent.pop(ref, None)

    def strayed(self, ref: str) -> None:
        """The call landed in another chat, and was blocked there."""
        self._sent.pop(ref, None)
        self._strayed = True

    async def call(self, conversation: str | None) -> RequestState | None:
        """Why the call fired no hook, or None if it strayed. Cancel this once a hook has come."""
        ref = secrets.token_hex(4)
        self._strayed = self.heard = False
        sending = self._sent[ref] = asyncio.create_task(self._window.send(conversation, self._goal_id, ref))
        await asyncio.wait([sending], timeout=HOOK_SECONDS)
        if not sending.done() and not self.heard:
            return RequestState("unavailable", NO_HOOKS)
        state = await asyncio.shield(sending)
        if self._strayed:
            return None
        if state.kind in ("cancelled", "failed", "rate_limited", "unavailable"):
            return state
        return RequestState("unavailable", NO_HOOKS)
