"""The editor's own language model, as a `ports.Model`."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from goalward.goal.evidence import Usage
from goalward.goal.messages import Remedy
from goalward.goal.resets import seconds_to_reset
from goalward.goal.text import estimate_tokens
from goalward.models.errors import FILTERED, LARGER_CONTEXT
from goalward.ports import Completion, ModelError, RateLimited, Schema, TooLong

_TOO_LONG = re.compile(r"token limit|context (?:length|window)|too (?:long|large)", re.I)
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests", re.I)
_QUOTA = re.compile(r"quota|allowance|premium requests?|monthly|usage limit|credits", re.I)
_FILTER = re.compile(r"filtered|content (?:filter|policy)|responsible ai", re.I)


class EditorModel:
    """`ask` gives `{"text"}`, or `{"error", "permanent"}` with the `share` that would fit if it is too long.

    The editor reports no usage, so it is estimated.
    """

    def __init__(self, ask: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]], timeout: float) -> None:
        self._ask = ask
        self._timeout = timeout

    async def complete(
        self, instructions: str, question: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        """The editor sets the output limit: its API has no portable way to pass `max_tokens`."""
        try:
            async with asyncio.timeout(self._timeout):
                answer = await self._ask({"instructions": instructions, "question": question})
        except TimeoutError:
            raise ModelError(f"The editor's model did not answer in {self._timeout:g} seconds.") from None
        if "error" in answer:
            raise _failure(answer)
        text = answer["text"]
        usage = Usage(estimate_tokens(text), estimate_tokens(instructions + question), estimated=True)
        return Completion(text, usage)

    async def close(self) -> None:
        pass


def _failure(answer: dict[str, Any]) -> ModelError:
    """The editor has no error codes for these failures, so they are told apart by the provider's wording."""
    said = answer["error"].rstrip(". ") + "."
    if answer["permanent"]:
        return ModelError(said, Remedy("choose_judge"), permanent=True)
    reset = seconds_to_reset(said, datetime.now().astimezone())
    if _RATE_LIMIT.search(said) or (reset is not None and _QUOTA.search(said)):
        return RateLimited(said, reset)
    if answer.get("share") or _TOO_LONG.search(said):
        return TooLong(f"{said} {LARGER_CONTEXT}", answer.get("share"))
    if _QUOTA.search(said):
        return ModelError(f"{said} Verdicts use that allowance.", Remedy("choose_judge"), permanent=True)
    return ModelError(f"{said} {FILTERED}", permanent=True) if _FILTER.search(said) else ModelError(said)
