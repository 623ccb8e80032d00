"""The morning after: the log, and the agent's own account in the page and the report."""

import pytest

from goalward.checkpoints.records.pruning import prune
from goalward.commands.chat import read_chat
from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from goalward.store.codec import encode
from tests.support import scripted_agent as do
from tests.support.plans import making, plan_of, ready_to_commit, run_plan, start_plan
from tests.support.project import CHECK, FIXED, KEY
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import eventually
from tests.support.workspaces import git

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = do.write("calc.py", FIXED)
LONG = "\n\n".join(f"Finding {number} is that the loop is slow." for number in range(2000))


def said(reply, kind):
    return [each["text"] for each in reply.records if each["kind"] == kind]


def logs(project):
    return list(project.home.state.glob("checkpoints/*/*.jsonl"))


async def test_it_has_every_prompt_reply_call_and_verdict_whole(project, loop):
    commands = [f"echo {'x' * 600}", f"echo {KEY}"]
    project.agent.play(
        do.fail("The provider hiccuped."), [FIX, LONG], [*map(do.shell, commands), "```\n\x1b[2J"]
    )
    ruling = {"name": "objective", "met": True, "evidence": "It was echoed."}
    project.judge.play(verdict("continue", "Show it."), verdict("done", "Shown.", criteria=[ruling]))
    await loop.run(GOAL)
    whole = await loop.do("log")
    assert said(whole, "prompt") == project.agent.prompts
    assert said(whole, "reply")[0] == LONG and LONG in whole.text
    assert said(whole, "verdict") == ["Show it.", "Shown."]
    assert [(each["turn"], each["kind"]) for each in whole.records[:8]] == [
        (1, kind)
        for kind in ("prompt", "failure", "prompt", "tool_call", "reply", "check", "verdict", "outcome")
    ]
    second = await loop.do("log", "2")
    assert f"$ {commands[0]}" in second.text and "````\n```\n\\x1b[2J\n````" in second.text
    assert "Met: objective. It was echoed." in second.text and second.records[-2]["criteria"] == [ruling]
    assert {each["turn"] for each in second.records} == {2}
    (file,) = logs(project)
    assert KEY not in file.read_text() and "Finding 1000" not in encode(loop.app.current(project.folder))
    with pytest.raises(GoalwardError, match="Choose from 1 to 2"):
        await loop.do("log", "3")
    shell = project.shell("log", "1", "--json")
    assert shell.records[:-1] == whole.records[:8] and shell.status["status"] == "done"


async def test_a_running_turn_shows_its_prompt_and_a_torn_line_spoils_no_other(project, loop):
    project.agent.play([do.hold(), FIX, "Fixed."])
    await loop.do("set", GOAL)
    await eventually(project.agent.holding, "the turn")
    assert said(await loop.do("log", "1"), "prompt") == project.agent.prompts
    with logs(project)[0].open("a") as file:
        file.write('\n{"kind":"rep')
    project.agent.release()
    await loop.stopped()
    assert said(await loop.do("log", "1"), "reply") == ["Fixed."]


async def test_it_goes_with_the_checkpoints_and_the_records_stand_in(project, loop):
    project.agent.play([FIX, "Fixed."])
    await loop.run(GOAL)
    prune(project.home.state, project.folder, (), 0)
    reply = await loop.do("log")
    assert not logs(project) and said(reply, "reply") == ["Fixed."] and "in brief" in reply.text
    await loop.run(GOAL)
    assert logs(project)
    await loop.do("clear", "--purge")
    assert not logs(project)


async def test_the_question_of_whose_changes_they_are_stands_with_its_turn(project, loop):
    ready_to_commit(project)
    project.agent.play([FIX, do.shell("python3 -c \"open('made' + '.txt', 'w')\""), "Fixed."])
    await loop.run(GOAL, options=RunOptions(commit=True))
    turn = await loop.do("log", "1")
    assert "made.txt" in said(turn, "prompt")[1] and "made.txt" in said(turn, "reply")[1]


async def test_words_that_come_late_reach_the_log_and_the_commit(project, loop):
    ready_to_commit(project)
    rest = "ger subtracts.\n\nCommit message: fix: add"
    project.agent.play([FIX, "BREAKING: It no lon", do.late(rest)])
    held = Held(verdict("done"))
    project.judge.play(lambda request: verdict("done") if "fix: add" in request.text else held)
    await loop.do("set", GOAL, options=RunOptions(commit=True))
    await eventually(lambda: held.reached, "the judge")
    project.agent.release("late")
    await loop.stopped()
    assert said(await loop.do("log"), "reply") == [f"BREAKING: It no lon{rest}"]
    message = git(project.folder, "log", "-1", "--format=%B")
    assert message.startswith("fix: add\n\nFix add()\n\nBREAKING: It no longer subtracts.\n")


async def test_tasks_that_run_at_once_each_have_their_own_turns(project, loop):
    project.write(
        "PLAN.md", plan_of("a", "b").replace("Write a", "T1 Write a").replace("Write b", "T2 Write b")
    )
    ready_to_commit(project)
    project.agent.play_by_goal(
        {"Write a.txt": [[do.hold(), *making("a")]], "Write b.txt": ["Not yet.", making("b")]}
    )
    await start_plan(loop, jobs=2)
    await eventually(lambda: "[x] T2" in project.read("PLAN.md"), "the second task")
    project.agent.release()
    await loop.stopped()
    first, second = await loop.do("log", "t1"), await loop.do("log", "--task T2")
    assert {(each["task"], each["turn"]) for each in first.records} == {("T1", 3)}
    assert "Write a.txt" in said(first, "prompt")[0] and len(said(first, "verdict")) == 1
    assert said(second, "reply") == ["Not yet.", "Wrote b."]
    assert "**T1** Write a.txt\n\n> Wrote a.\n" in (await loop.do("report")).text


@pytest.mark.parametrize(("words", "name"), [("log", "log"), ("log T3", "log"), ("log errors", "set")])
def test_in_a_chat_other_words_are_a_goal(words, name):
    assert read_chat(f"/goalward {words}")[0] == name


async def test_an_answer_stands_whole_though_the_last_turn_only_points_at_it(project, loop):
    project.agent.play([do.read("calc.py"), LONG], [do.read("test_calc.py"), "As I said."])
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.run("Find out why add() is slow")
    answer = "\n".join(f"> {line}".rstrip() for line in f"{LONG}\n\nAs I said.".split("\n"))
    assert f"## Answer\n\n{answer}\n" in (await loop.do("report")).text
    assert f"## Answer\n\n```\n{LONG}\n\nAs I said.\n```\n" in (await loop.do("show")).text


async def test_so_does_a_tasks_answer(project, loop):
    project.write("PLAN.md", "- [ ] Find out why\n- [ ] Write a.txt\n")
    project.agent.play([do.read("calc.py"), LONG], making("a"))
    await run_plan(loop)
    for name in ("show", "report"):
        assert (await loop.do(name)).text.count("Finding 1000 is") == 1


async def test_the_agent_writes_the_commit_and_the_summary_in_its_last_turn(project, loop):
    ready_to_commit(project)
    closing = (
        f"Let me look.\n\nFinal report: {project.folder}/calc.py adds now.\n\n"
        "BREAKING: It no longer subtracts.\n\n"
        "Commit message:\n```\nfix(calc)!: add\n\nIt subtracted.\n```"
    )
    project.agent.play([FIX, closing])
    await loop.run(GOAL.replace("()", "() for #7"), options=RunOptions(commit=True))
    (prompt,) = project.agent.prompts
    assert "`Final report:`" in prompt and "`Commit message:`" in prompt
    assert git(project.folder, "log", "-1", "--format=%B").startswith(
        "fix(calc)!: add\n\nIt subtracted.\n\nRefs: #7\nGoalward-Proof: Proven: "
    )
    proof = git(project.folder, "log", "-1", "--format=%(trailers:key=Goalward-Proof,valueonly,unfold)")
    assert proof.startswith("Proven: ") and proof.endswith(".")
    summary = "> calc.py adds now.\n>\n> BREAKING: It no longer subtracts."
    assert f"## The agent's summary\n\n{summary}\n\n## What changed" in (await loop.do("report")).text
