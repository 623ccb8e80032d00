"""The editor's own language model, as a `ports.Model`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from goalward.goal.evidence import Usage
from goalward.goal.text import estimate_tokens
from goalward.ports import Completion, ModelError


class EditorModel:
    """`ask` gives `{"text"}` or `{"error", "permanent"}`. The editor reports no usage, so it is estimated."""

    def __init__(self, ask: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]], timeout: float) -> None:
        self._ask = ask
        self._timeout = timeout

    async def complete(self, instructions: str, question: str, max_tokens: int) -> Completion:
        """The editor sets the output limit: its API has no portable way to pass `max_tokens`."""
        try:
            async with asyncio.timeout(self._timeout):
                answer = await self._ask({"instructions": instructions, "question": question})
        except TimeoutError:
            raise ModelError(f"The editor's model did not answer in {self._timeout:g} seconds.") from None
        if "error" in answer:
            raise ModelError(answer["error"], permanent=answer["permanent"])
        text = answer["text"]
        usage = Usage(estimate_tokens(text), estimate_tokens(instructions + question), estimated=True)
        return Completion(text, usage)

    async def close(self) -> None:
        pass
