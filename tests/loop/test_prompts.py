"""Whole prompts, as the agent gets them: nothing stands twice, and nothing that it needs is missing."""

import pytest

from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import write
from tests.support.scripted_model import verdict


@pytest.mark.parametrize("check", [CHECK, f"{CHECK} # {'long ' * 20}".strip()], ids=["short", "long"])
async def test_a_bug_fix(project, loop, check):
    project.configure(agent={"allow": ["npm run build"]})
    project.agent.play([write("calc.py", BROKEN + "# try"), "Tried."], write("calc.py", FIXED))
    await loop.run(f"Fix add() for good\ncheck: {check}")
    for prompt in project.agent.prompts:
        once = ("Fix add() for good", check, "1 failing test", "AssertionError", "Nobody is there")
        assert [prompt.count(text) for text in once] == [1] * len(once)
        assert "start with `npm run build`" in prompt and "The work is proven when" in prompt


@pytest.mark.parametrize("reason", ["The page is empty.", "The page is empty. " + "And more. " * 50 + "So."])
async def test_a_docs_task(project, loop, reason):
    project.configure(agent={"approve": "all"})
    criteria = [{"name": "subgoal 1", "met": False, "evidence": "usage.md has no example"}]
    project.agent.play([write("usage.md", "Draft {turn}"), "Wrote it."])
    project.judge.play(verdict("continue", reason, criteria=criteria, unrelated=["x.py: y"]), verdict("done"))
    await loop.run("Document the options\nsubgoal: Show one in use\nboundaries: usage.md, more/")
    prompt = project.agent.prompts[1]
    once = (
        "Document the options",
        "Show one in use",
        "The page is empty",
        "has no example",
        "x.py: y",
        "more/",
    )
    assert [prompt.count(text) for text in once] == [1] * len(once)
    assert "approved without a question" in prompt and "runs the checks" not in prompt


async def test_a_check_that_already_passes_is_said_to_prove_nothing(project, loop):
    project.write("calc.py", FIXED)
    await loop.run(f"Add sub()\ncheck: {CHECK}")
    assert "write a test that fails on the old code" in project.agent.prompts[0]


async def test_a_numeric_goal(project, loop):
    project.write("calc.py", FIXED)
    project.write("ms.txt", "100")
    project.agent.play(write("ms.txt", "90"), write("calc.py", BROKEN + "#"), write("ms.txt", "7"))
    await loop.run(f"Make it faster\ncheck: {CHECK}\nmeasure: cat ms.txt\ntarget: <= 50")
    first, second, third = project.agent.prompts
    for prompt, news in ((first, "it gives 100"), (second, "is 90, from 100"), (third, "1 failing test")):
        once = ("Make it faster", CHECK, "cat ms.txt", news)
        assert [prompt.count(text) for text in once] == [1] * len(once)
    assert "is undone" in third.partition("\n")[0] and "AssertionError" in third
