"""One task's own changes, out of a whole plan's."""

import re

import pytest

from goalward.goal.errors import GoalwardError
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, making, plan_of, run_plan, statuses


async def added_by(loop, task):
    diff = (await loop.do("diff", f"--task {task}")).text
    return [line for line in re.findall(r"^\+(?!\+\+)(.*)", diff, re.M) if not line.startswith("- [x]")]


async def test_a_tasks_diff_has_all_of_its_turns_and_no_other_tasks(project, loop):
    project.write("PLAN.md", plan_of("a", "b", "c").replace("[ ] Write c", "[x] Write c"))
    half = [do.write("notes.txt", "first\n"), "Half of it."]
    project.agent.play(half, making("a"), [do.write("notes.txt", "first\nsecond\n"), *making("b")])
    assert statuses(await run_plan(loop)) == ["done"] * 3
    assert [await added_by(loop, task) for task in ("1", "#2", "3")] == [["a", "first"], ["b", "second"], []]
    with pytest.raises(GoalwardError, match=r"has no task 4\. Its tasks are 1, 2"):
        await loop.do("diff", "--task 4")
    with pytest.raises(GoalwardError, match="Usage: diff"):
        await loop.do("diff", "1 --task 2")


async def test_a_task_keeps_its_diff_while_it_is_set_aside_and_once_it_is_back(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play(giving_up(do.write("half.txt", "half\n")), making("b"))
    assert statuses(await run_plan(loop)) == ["blocked", "done"]
    assert await added_by(loop, 1) == ["half"]

    project.agent.play(making("a"))
    await loop.do("resume")
    assert statuses(await loop.stopped()) == ["done", "done"]
    assert [await added_by(loop, task) for task in (1, 2)] == [["a", "half"], ["b"]]
