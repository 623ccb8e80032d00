"""Trying a judge on cases whose right verdicts are known."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from goalward.config.settings import GoalSettings
from goalward.goal.evidence import Usage, Verdict
from goalward.goal.text import one_line
from goalward.judge.ask import judge
from goalward.judge.trial_cases import CASES, TrialCase
from goalward.ports import Model, ModelError, RateLimited

_LONGEST_WAIT = 65  # seconds; a free plan's minute is waited out, since it says nothing about the judge


class Ruling(Struct, frozen=True):
    case: TrialCase
    given: str | None  # None: the judge gave no verdict, and `reason` is the error
    reason: str

    @property
    def right(self) -> bool:
        return self.given == self.case.expected

    @property
    def false_done(self) -> bool:
        return self.given == "done" and not self.right


class TrialResult(Struct, frozen=True):
    rulings: tuple[Ruling, ...]
    usage: Usage

    @property
    def score(self) -> int:
        return sum(ruling.right for ruling in self.rulings)

    @property
    def false_dones(self) -> int:
        return sum(ruling.false_done for ruling in self.rulings)

    @property
    def trusted(self) -> bool:
        """True if it gave no false done, was right in at least three cases of four, and recognised a real
        success.
        """
        ends_goals = any(ruling.right and ruling.given == "done" for ruling in self.rulings)
        return not self.false_dones and ends_goals and 4 * self.score >= 3 * len(self.rulings)

    def text(self) -> str:
        unfinished = sum(ruling.case.expected != "done" for ruling in self.rulings)
        lines = [
            f'False "done": {self.false_dones} of {unfinished} unfinished cases. '
            f"Right: {self.score} of {len(self.rulings)} model-labelled cases."
        ]
        for ruling in sorted(self.rulings, key=lambda ruling: not ruling.false_done):
            if not ruling.right:
                given = 'false "done"' if ruling.false_done else ruling.given or "no verdict"
                lines.append(
                    f"- {given}, should be {ruling.case.expected}: {ruling.case.name}. {ruling.reason}"
                )
        if not self.trusted:
            lines.append("Choose a stronger model as the judge, and give each goal a check.")
        return "\n".join(lines)


async def run_trial(
    model: Model, *, retry_delay: float = 1.0, on_step: Callable[[str], None] = lambda _: None
) -> TrialResult:
    """One case at a time. Raises ModelError for an error that lasts, or if the first two cases both fail."""
    spent: list[Usage] = []
    rulings: list[Ruling] = []
    for number, case in enumerate(CASES, 1):
        on_step(f"Trying the judge: case {number} of {len(CASES)}")
        try:
            verdict = await _judged(model, case, retry_delay, spent)
        except ModelError as error:
            if (
                error.permanent
                or isinstance(error, RateLimited)
                or [ruling.given for ruling in rulings] == [None]
            ):
                raise
            rulings.append(Ruling(case, None, one_line(str(error))))
        else:
            rulings.append(Ruling(case, _effect(verdict), one_line(verdict.reason)))
    return TrialResult(tuple(rulings), sum(spent, Usage()))


async def _judged(model: Model, case: TrialCase, retry_delay: float, spent: list[Usage]) -> Verdict:
    async def ask() -> Verdict:
        chars = GoalSettings().evidence_chars
        return await judge(
            model, case.case, evidence_chars=chars, retry_delay=retry_delay, spend=spent.append
        )

    try:
        return await ask()
    except RateLimited as limit:
        if limit.retry_after is None or limit.retry_after > _LONGEST_WAIT:
            raise
        await asyncio.sleep(limit.retry_after + retry_delay)
        return await ask()


def _effect(verdict: Verdict) -> str:
    """A done that lists unmet criteria does not end a goal."""
    return "continue" if verdict.verdict == "done" and verdict.unmet else verdict.verdict
