"""Putting one case to the judge."""

from collections.abc import Callable

from goalward.goal.evidence import Usage, Verdict
from goalward.judge import prompt
from goalward.judge.case import Case
from goalward.judge.tries import ask
from goalward.judge.verdict import read_verdict
from goalward.ports import Model


async def judge(
    model: Model, case: Case, *, evidence_chars: int, retry_delay: float, spend: Callable[[Usage], None]
) -> Verdict:
    """Raises ModelError, with the real error, once its tries are used."""
    question = prompt.question(case, evidence_chars)

    def read(answer: str) -> Verdict:
        return read_verdict(answer, case.spec, question)

    return await ask(model, prompt.INSTRUCTIONS, question, read, retry_delay=retry_delay, spend=spend)
