"""The chats in which this process has a goal's agent."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar


class _InChat(Protocol):
    conversation: str | None

    def sent(self, ref: str) -> bool: ...


A = TypeVar("A", bound=_InChat)


class Chats(Generic[A]):
    def __init__(self) -> None:
        self.agents: list[A] = []
        self.occupied: set[str] = set()
        self.halted: set[str] = set()  # the user has stopped the work there, but its request runs on
        self._changed = asyncio.Event()

    def agent_in(self, conversation: str) -> A | None:
        return next((agent for agent in reversed(self.agents) if agent.conversation == conversation), None)

    def sender_of(self, ref: str) -> A | None:
        return next((agent for agent in self.agents if agent.sent(ref)), None)

    @contextlib.contextmanager
    def occupying(self, conversation: str) -> Iterator[None]:
        """A command's hook is held in this chat and can carry a prompt, so the chat needs no waking."""
        self.occupied.add(conversation)
        try:
            yield
        finally:
            self.occupied.discard(conversation)
            self.changed()

    def changed(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()
