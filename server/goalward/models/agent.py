"""The agent's own model as the judge: each question gets a fresh conversation in an empty folder."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from goalward.goal.evidence import Attempt
from goalward.ports import (
    Agent,
    AgentListener,
    AgentSetup,
    Completion,
    ModelError,
    RateLimited,
    Schema,
    SilentListener,
)

_NO_TOOLS = "Answer from this message alone. Call no tools: your folder is empty, and every call is refused."


class Refuser(SilentListener):
    """Refuses everything, and waits for the turn to end."""

    def __init__(self) -> None:
        self.attempts: asyncio.Queue[Attempt] = asyncio.Queue()

    def turn_ended(self, attempt: Attempt) -> None:
        self.attempts.put_nowait(attempt)


class AgentModel:
    def __init__(
        self,
        make_agent: Callable[[AgentSetup, AgentListener], Agent],
        goal_id: str,
        env: Mapping[str, str],
        timeout: float,
    ) -> None:
        self._make_agent, self._goal_id, self._env, self._timeout = make_agent, goal_id, env, timeout

    async def complete(
        self, instructions: str, question: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        """An agent takes no output limit, so `max_tokens` has no effect."""
        with tempfile.TemporaryDirectory(prefix="goalward-judge-", ignore_cleanup_errors=True) as folder:
            attempt = await self._ask(Path(folder), f"{_NO_TOOLS}\n\n{instructions}\n\n{question}")
        if attempt.outcome == "rate_limited":
            raise RateLimited(attempt.error, attempt.retry_after)
        if attempt.outcome != "ended":
            raise ModelError(
                attempt.error or "The agent was stopped.",
                *attempt.remedies,
                permanent=attempt.outcome == "unusable",
            )
        return Completion(attempt.reply, attempt.usage)

    async def close(self) -> None:
        """Nothing outlives a question."""

    async def _ask(self, folder: Path, prompt: str) -> Attempt:
        listener = Refuser()
        agent = self._make_agent(AgentSetup(folder, self._goal_id, env=self._env), listener)
        try:
            async with asyncio.timeout(self._timeout):
                await agent.prompt(prompt)
                return await listener.attempts.get()
        except TimeoutError:
            raise ModelError(
                f"The agent gave no answer as the judge within {self._timeout:g} seconds."
            ) from None
        finally:
            await agent.close()
