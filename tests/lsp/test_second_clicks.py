"""Lenses change under the pointer, so those that would end a goal ask first."""

import asyncio

import pytest
from pygls.exceptions import JsonRpcException

from tests.lsp.project import GOAL
from tests.support.plans import plan_of
from tests.support.scripted_agent import hold
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def click(window, file, title):
    command = next(each.command for each in await window.lenses(file) if each.command.title.startswith(title))
    return await window.command(command.command.removeprefix("goalward."), *command.arguments)


async def running_plan(window, project):
    project.agent.play([hold()])
    plan = window.open(project.folder / "PLAN.md", plan_of("a"))
    await click(window, plan, "Run plan")
    await eventually(project.agent.holding)
    assert window.prompts == []
    return plan


async def test_the_clear_lens_asks(window, project):
    plan = await running_plan(window, project)
    window.picks += ["Cancel", "Clear"]
    assert (await click(window, plan, "Clear"))["status"] == "active"
    assert window.prompts[0].message.startswith("Clear the plan “Letters”?")
    assert (await click(window, plan, "Clear"))["status"] == "cleared"


@pytest.mark.parametrize(
    ("name", "text", "lens"),
    [
        ("GOAL.md", GOAL, "Run instead"),
        ("TODO.md", plan_of("b"), "Run this task instead"),
        ("later.py", "# GOAL: tidy up\n", "Run as goal"),
    ],
)
async def test_a_lens_asks_before_it_replaces_an_unfinished_goal(window, project, name, text, lens):
    await running_plan(window, project)
    await window.command("stop")
    paused = await window.reaches("paused", phase=None)
    file = window.open(project.folder / name, text)
    window.picks += ["Cancel", "Replace"]
    assert (await click(window, file, lens))["id"] == paused["id"]
    assert (await click(window, file, lens))["id"] != paused["id"]


async def test_a_yes_is_not_taken_for_a_goal_that_was_set_meanwhile(window, project):
    plan = await running_plan(window, project)
    clearing = asyncio.create_task(click(window, plan, "Clear"))
    await eventually(lambda: window.prompts, "the question")
    await window.command("stop")
    await window.reaches("paused", phase=None)
    await window.command("set", GOAL)
    window.picks.append("Clear")
    with pytest.raises(JsonRpcException, match="Another goal has taken its place"):
        await clearing
