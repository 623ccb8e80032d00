"""The client's own model as the judge: each question starts the client afresh, in an empty folder."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from goalward.agents.hooks.plugin.client import Client
from goalward.agents.hooks.plugin.programs import Ran, run
from goalward.ports import Completion, ModelError, NoModel, RateLimited, Schema


class ClientModel:
    def __init__(self, client: Client, program: str, env: Mapping[str, str], timeout: float) -> None:
        self._client, self._program, self._env, self._timeout = client, program, env, timeout
        self._has_answered = False

    async def complete(
        self, instructions: str, question: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        """A client takes no output limit, so `max_tokens` has no effect."""
        title = self._client.title
        try:
            ran = await self._ask(instructions, question)
        except TimeoutError:
            raise ModelError(
                f"{title} gave no answer as the judge within {self._timeout:g} seconds."
            ) from None
        except (OSError, ValueError) as error:
            raise self._lacking(f"{title} could not be started as the judge: {error}.") from None
        answer = self._client.read_answer(ran)
        if isinstance(answer, Completion):
            self._has_answered = True
            return answer
        if answer is None:
            problem = f"{title} gave no answer as the judge: {ran.last_words or f'exit code {ran.code}'}"
            raise self._lacking(problem) if ran.code > 0 else ModelError(problem)
        if answer.outcome == "rate_limited":
            raise RateLimited(str(answer), answer.retry_after)
        raise (
            self._lacking(answer.message.text) if answer.outcome == "unusable" else ModelError(answer.message)
        )

    async def close(self) -> None:
        """Nothing outlives a question."""

    def _lacking(self, problem: str) -> ModelError:
        """A judge that has had its say is not dropped: its failure must not be a way to be done."""
        return ModelError(problem) if self._has_answered else NoModel(problem)

    async def _ask(self, instructions: str, question: str) -> Ran:
        with tempfile.TemporaryDirectory(prefix="goalward-judge-", ignore_cleanup_errors=True) as name:
            arguments = await self._client.judging(self._program, Path(name), instructions)
            return await run([self._program, *arguments], Path(name), self._timeout, question, self._env)
