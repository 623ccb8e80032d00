"""A plan says which of its tasks are proven."""

from tests.support.plans import run_plan
from tests.support.scripted_agent import write


async def test_a_task_that_is_not_proven_gets_no_tick_and_is_counted(project, loop):
    project.write("PLAN.md", "- [ ] Write a.txt\n  check: test -f a.txt\n- [ ] Write b.txt\n")
    project.agent.play(write("a.txt", "a"), write("b.txt", "b"))
    status = await run_plan(loop)
    assert (status["headline"], status["meaning"]) == (
        "done, not proven",
        "Tasks that ran and are proven: 1 of 2.",
    )
    page = (await loop.do("show")).text
    assert "✓ 1 Write a.txt · proven" in page and "△ 2 Write b.txt · not proven" in page
    assert "**Not proven.** Tasks that ran" in (await loop.do("report")).text
