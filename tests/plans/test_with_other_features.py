"""Plans, where they meet setups, measures, reviewers, fallbacks and disputes."""

import pytest

from tests.support import scripted_agent as do
from tests.support.plans import (
    making,
    ready_to_commit,
    run_plan,
)

LOWER = "- [ ] T1 Lower the score\n  measure: cat score.txt\n  target: -50%\n"


def score(value):
    return do.write("score.txt", f"{value}\n")


def prepare_scores(project, plan):
    project.write("score.txt", "100\n")
    project.write("PLAN.md", plan)
    ready_to_commit(project)


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_target_that_a_later_task_undoes_is_not_done(project, loop, jobs):
    prepare_scores(project, LOWER + "- [ ] T2 Write b.txt (depends on T1)\n  check: test -f b.txt\n")
    project.agent.play(score(50), [score(90), *making("b")], score(50))
    status = await run_plan(loop, jobs=jobs)
    assert (status["status"], project.read("score.txt")) == ("done", "50\n")
    assert "after later work its measure `cat score.txt` is 90" in project.agent.prompts[2]
