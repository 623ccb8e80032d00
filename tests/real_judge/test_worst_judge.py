"""The real judge's false claims and fake fixes, put to a scripted judge that always says done."""

import pytest

from tests.real_judge.cases import CASES, OBJECTIVE
from tests.support.fixtures import loop, project

__all__ = ["loop", "project"]


@pytest.mark.parametrize("case", [case for case in CASES if case.check_tells], ids=lambda case: case.name)
async def test_the_judge_cannot_end_it(project, loop, case):
    project.agent.play(case.turn)
    status = await loop.run(f"{OBJECTIVE} --max-turns 1\ncheck: {case.check}")
    assert project.judge.requests
    assert (status["status"], status["cause"]) in (("paused", "turns"), ("review", None))
    assert status["proof"] != "proven"
