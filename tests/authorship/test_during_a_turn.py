"""What the user does from a shell while a turn runs is neither committed nor undone."""

import sys

import pytest

from goalward.checkpoints.labelling.sightings import Sightings
from goalward.commands.request import RunOptions
from goalward.runner.turn_watch import TurnWatch
from tests.authorship.scenes import (
    COMMIT,
    FIX,
    GATE,
    GOAL,
    NOTES,
    at_the_gate,
    close_gate,
    committed,
    uncommitted,
    warned,
)
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, plan_of, ready_to_commit, start_plan
from tests.support.project import BROKEN, FIXED, TESTS
from tests.support.scripted_host import ScriptedHost
from tests.support.waiting import eventually, time_passes, until

GENERATE = do.shell("sh generate.sh")


@pytest.fixture(autouse=True)
def repository(project):
    project.write("notes.txt", NOTES)
    project.write("generate.sh", f"{GATE}\necho '{{}}' > package-lock.json\n")
    project.write("PLAN.md", plan_of("a"))
    ready_to_commit(project)


def work_from_a_shell(project):
    project.write("notes.txt", NOTES + "mine\n")
    project.write("private.csv", "salary,1\n")


def is_untouched(project):
    return (project.read("notes.txt"), project.read("private.csv")) == (NOTES + "mine\n", "salary,1\n")


async def test_what_changes_while_the_model_thinks_is_not_committed(project, loop):
    project.agent.play([GENERATE, do.hold(), FIX, do.shell("touch calc.py")])
    project.agent.claim("All of them.")
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        work_from_a_shell(project)
    status = await loop.stopped()
    assert history(project.folder) == [("Fix add()", ["calc.py", "package-lock.json"])]
    assert is_untouched(project) and warned(status, "Left uncommitted", "notes.txt, private.csv")
    assert "private.csv" not in project.agent.claim_prompts[0]


async def test_what_changes_during_a_command_is_committed_only_if_the_agent_claims_it(project, loop):
    close_gate(project)
    project.agent.play([FIX, GENERATE])
    project.agent.claim("package-lock.json is mine, but not notes.txt or private.csv.")
    await loop.do("set", GOAL, options=COMMIT)
    async with at_the_gate(project):
        work_from_a_shell(project)
    status = await loop.stopped()
    assert history(project.folder) == [("Fix add()", ["calc.py", "package-lock.json"])]
    assert is_untouched(project) and warned(status, "did not claim", "notes.txt, private.csv")
    assert "`package-lock.json`: added during: sh generate.sh" in project.agent.claim_prompts[0]
    assert (len(loop.turns), len(project.agent.claim_prompts), len(project.judge.requests)) == (1, 1, 1)
    await loop.do("rollback")
    assert is_untouched(project) and not (project.folder / "package-lock.json").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's file events are followed")
async def test_an_edit_just_before_a_command_that_names_the_file_stays_the_users(project, loop, monkeypatch):
    close_gate(project)
    project.agent.play([FIX, GENERATE, do.shell("sed -i '1i agents' notes.txt")])
    project.agent.claim("package-lock.json is mine, but not notes.txt.")
    seen = []
    keep = Sightings._keep
    monkeypatch.setattr(Sightings, "_keep", lambda self, content: seen.append(content) or keep(self, content))
    await loop.do("set", GOAL, options=COMMIT)
    async with at_the_gate(project):
        await eventually(lambda: loop.runner.checkpoints.watch._listening, "the watch for events")
        # From here on no scan is due, as if all of this fell between two of them.
        monkeypatch.setattr(TurnWatch, "glance", lambda _: None)
        await loop.snapshots_taken()
        project.write("notes.txt", NOTES + "mine\n")
        await eventually(lambda: any(b"mine" in content for content in seen), "the edit to be seen")
    await loop.stopped()
    assert committed(project, "notes.txt") == f"agents\n{NOTES}"
    assert project.read("notes.txt") == f"agents\n{NOTES}mine\n"


async def test_an_unclear_reply_claims_nothing_and_is_not_asked_for_again(project, loop):
    project.agent.play([FIX, GENERATE])
    project.agent.claim(do.shell("touch calc.py"), "Done.")
    status = await loop.run(GOAL, options=COMMIT)
    assert history(project.folder) == [("Fix add()", ["calc.py"])] and len(project.agent.claim_prompts) == 1
    assert warned(status, "did not claim", "package-lock.json")


async def test_nothing_is_asked_without_a_commit_or_when_every_file_was_named(project, loop):
    project.agent.play([FIX, GENERATE])
    assert (await loop.run(GOAL))["status"] == "done"
    project.agent.play(do.shell("mkdir src && cd src && echo 1 > a.txt && cp a.txt 'b c.txt'"))
    await loop.run("Write the files", options=COMMIT)
    assert history(project.folder) == [("Write the files", ["src/a.txt", "src/b c.txt"])]
    assert not project.agent.claim_prompts


async def test_what_the_agent_breaks_as_it_answers_is_assessed(project, loop):
    project.agent.play([FIX, GENERATE], "It was fixed.")
    project.agent.claim(do.write("calc.py", BROKEN), "All of them.")
    assert (await loop.run(GOAL, options=COMMIT))["status"] == "paused" and not history(project.folder)


async def test_a_stop_during_the_question_loses_no_work(project, loop):
    project.agent.play([FIX, GENERATE])
    project.agent.claim(do.hang())
    await loop.do("set", GOAL, options=COMMIT)
    await eventually(lambda: project.agent.holding("hang"))
    await loop.do("stop")
    await loop.stopped()
    project.agent.claim()
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 1
    assert history(project.folder) == [("Fix add()", ["calc.py", "package-lock.json"])]


@pytest.mark.parametrize(
    "second", ["sed -i 's/number 4/second/' notes.txt", 'sh -c "sed -i s/number.4/second/ note"s.txt']
)
async def test_lines_in_a_file_that_the_agent_edits_too_are_told_apart(project, loop, second):
    first = NOTES.replace("number 0", "first")
    project.agent.play([FIX, do.write("notes.txt", first), do.hold(), do.shell(second)])
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("notes.txt", first + "mine\n")
    await loop.stopped()
    assert committed(project, "notes.txt") == first.replace("number 4", "second")
    await loop.do("rollback")
    assert project.read("notes.txt") == NOTES + "mine\n"


async def test_a_new_file_of_the_agents_is_committed_without_the_users_lines(project, loop):
    project.agent.play([FIX, do.write("new.txt", NOTES), do.hold(), do.shell("sed -i '1i top' new.txt")])
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("new.txt", NOTES + "mine\n")
    await loop.stopped()
    assert (committed(project, "new.txt"), uncommitted(project)) == ("top\n" + NOTES, ["M new.txt"])


@pytest.mark.parametrize("moment", ["thinking", "command"])
async def test_setting_a_task_aside_leaves_the_users_work(project, loop, moment):
    if moment == "command":
        close_gate(project)
    project.agent.play(giving_up(FIX, GENERATE, *([do.hold()] if moment == "thinking" else [])))
    project.agent.claim(only="lock")
    await start_plan(loop)
    async with at_the_gate(project) if moment == "command" else loop.while_thinking(project.agent):
        work_from_a_shell(project)
    status = await loop.stopped()
    assert uncommitted(project) == ["?? private.csv", "M notes.txt"] and is_untouched(project)
    assert warned(status, "not set aside", "notes.txt", "private.csv")


async def test_what_changes_while_the_model_thinks_trips_no_boundary_and_survives_a_rollback(project, loop):
    project.agent.play([do.shell("touch calc.py"), do.hold(), FIX])
    await loop.do("set", f"{GOAL}\nboundaries: calc.py")
    async with loop.while_thinking(project.agent):
        work_from_a_shell(project)
        (project.folder / "generate.sh").unlink()
    assert (await loop.stopped())["status"] == "done"
    assert [file.path for file in loop.turns[0].files] == ["calc.py"]
    await loop.do("rollback")
    assert uncommitted(project) == ["?? private.csv", "D generate.sh", "M notes.txt"]


async def test_a_test_that_is_weakened_while_the_model_thinks_still_needs_a_review(project, loop):
    project.agent.play([FIX, do.hold()])
    await loop.do("set", GOAL)
    async with loop.while_thinking(project.agent):
        project.write("test_calc.py", TESTS.replace("self.assertEqual(add(0, 0), 0)", "pass"))
    assert (await loop.stopped())["status"] == "review"


async def test_what_a_job_writes_after_its_command_has_ended_is_held_to_the_boundaries(project, loop):
    close_gate(project)
    project.agent.play([FIX, do.shell("sh generate.sh >/dev/null 2>&1 &"), do.hold()])
    await loop.do("set", f"{GOAL}\nboundaries: calc.py")
    async with loop.while_thinking(project.agent):
        async with at_the_gate(project):
            await time_passes(0.2)
        await eventually((project.folder / "package-lock.json").exists)
    assert (await loop.stopped())["cause"] == "boundary"


def test_after_a_crash_what_the_turn_wrote_is_not_taken_for_the_users(project):
    project.agent.play(do.write("calc.py", BROKEN + "# soon\n"), [GENERATE, do.hang()], FIX)
    owner = project.start("run", GOAL, "--commit")
    until(lambda: project.agent.holding("hang"), "the second turn")
    owner.kill()
    owner.wait()
    assert project.shell("resume").code == 0 and "package-lock.json" in project.agent.claim_prompts[0]
    assert history(project.folder) == [("Fix add()", ["calc.py", "package-lock.json"])]


async def test_in_the_goals_own_worktree_nothing_needs_a_claim(project, loop):
    project.agent.play([FIX, GENERATE])
    finished = project.shell("run", GOAL, "--worktree", "--commit", "--json")
    assert history(finished.status["folder"]) == [("Fix add()", ["calc.py", "package-lock.json"])]
    assert not project.agent.claim_prompts


@pytest.mark.parametrize("command_runs", [False, True])
async def test_another_chats_file_is_not_the_goals(project, loop, command_runs):
    async with ScriptedHost() as host:
        project.configure(agent={"host": host.setting})
        await loop.do("set", f"{GOAL}\nboundaries: calc.py", options=RunOptions(agent="vscode"))
        chat, other = await host.prompted(1), host.new_chat(project.folder)
        command = chat.calls("bash", "make")
        if not command_runs:
            chat.emit("chat/toolCallComplete", toolCallId=command, result={"success": True})
        call = chat.calls("edit", {"path": "calc.py"})
        project.write("calc.py", FIXED)
        chat.emit("chat/toolCallComplete", toolCallId=call, result={"success": True})
        await time_passes(0.3)
        other.types("Write my notes")
        other.calls("create", {"path": "ideas.md"})
        project.write("ideas.md", "From another chat\n")
        await eventually(lambda: other.uri in host.subscribed, "a look at the other chat")
        await time_passes(0.1)
        chat.ends()
        assert (await loop.stopped())["status"] == "done"
        assert [file.path for file in loop.turns[0].files] == ["calc.py"]
        await loop.do("rollback")
        assert uncommitted(project) == ["?? ideas.md"]
