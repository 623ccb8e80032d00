"""A waiting goal spends nothing and wakes by itself, once."""

import os
import signal
import subprocess

import pytest

from goalward.goal.errors import GoalwardError
from tests.support.driver import Driver
from tests.support.processes import running
from tests.support.scripted_agent import background, goal_tool, hold, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

SERVER = [background("sleep 600"), "It is running."]


def wait_on_agent(project):
    return lambda _: verdict("wait", "The job runs.", wait_on_pid=project.agent.background_pids[-1])


async def waiting_on_a_job(project, loop, goal="Run the job"):
    project.agent.play(SERVER, "It finished.")
    project.judge.play(wait_on_agent(project), verdict("done"))
    await loop.do("set", goal)
    await loop.reaches(status="waiting")
    return project.agent.background_pids[0]


@pytest.fixture
def stranger():
    with subprocess.Popen(["sleep", "600"]) as process:
        yield process
        process.kill()


async def test_a_timer_gives_exactly_one_continuation(project, loop):
    project.judge.play(verdict("wait", wait_for_seconds=2), verdict("done"))
    status = await loop.run("Wait a moment")
    assert (status["status"], len(project.agent.prompts), len(project.judge.requests)) == ("done", 2, 2)
    assert "waiting" in [seen["status"] for seen in loop.seen]


async def test_the_judge_sees_the_agents_process_and_its_exit_wakes_the_goal(project, loop):
    pid = await waiting_on_a_job(project, loop)
    assert f"{pid}" in project.judge.requests[0].text
    assert len(project.agent.prompts) == 1
    os.kill(pid, signal.SIGTERM)
    assert (await loop.stopped())["turns_used"] == 2
    assert f"{pid}" in project.agent.prompts[1]


async def test_what_an_awaited_process_writes_is_held_to_the_boundaries(project, loop):
    job = "sh -c 'while [ ! -e ../go ]; do sleep 0.05; done; echo x > stray.txt'"
    project.agent.play([background(job), "Started."])
    project.judge.play(wait_on_agent(project))
    await loop.do("set", "Run the job\nboundaries: calc.py")
    await loop.reaches(status="waiting")
    (project.root / "go").touch()
    status = await loop.stopped()
    assert (status["cause"], status["questions"][0]["path"]) == ("boundary", "stray.txt")


async def test_a_dead_or_foreign_pid_holds_nothing(project, loop, stranger):
    project.agent.play(write("notes.txt", "{turn}"))
    pids = [stranger.pid, 2**22 - 3]
    project.judge.play(*(verdict("wait", wait_on_pid=pid) for pid in pids), verdict("done"))
    assert (await loop.run("Tidy up"))["turns_used"] == 3
    assert "waiting" not in [seen["status"] for seen in loop.seen]


async def test_a_server_holds_nothing_by_itself_and_ends_with_the_goal(project, loop):
    project.agent.play(SERVER)
    assert (await loop.run("Start the server"))["status"] == "done"
    assert not running(project.agent.background_pids[0])


async def test_waits_on_a_server_end_at_max_wait_and_then_stall(project, loop):
    project.configure(max_wait="0.3s")
    project.agent.play(SERVER, "Still waiting.")
    project.judge.play(wait_on_agent(project))
    status = await loop.run("Start the server")
    assert (status["cause"], status["turns_used"]) == ("stalled", 2)


async def test_a_watch_releases_on_new_output(project, loop, stranger):
    log = project.root / "job.log"
    watch = goal_tool("watch_process", pid="{pid}", log_file=str(log), patterns=["listening"])
    foreign = goal_tool("watch_process", pid=stranger.pid)
    project.agent.play([background("sleep 600", output=log), watch, foreign], "It is up.")
    project.judge.play(
        lambda _: verdict("wait", wait_on_session=project.agent.tool_results[0]["watch_id"]), verdict("done")
    )
    await loop.do("set", "Start the server")
    await loop.reaches(status="waiting")
    log.write_text("listening on 8080\n")
    assert (await loop.stopped())["status"] == "done"
    assert "listening on 8080" in project.agent.prompts[1]
    assert "not a live process that you started" in project.agent.tool_results[1]["error"]


@pytest.mark.parametrize("kind", ["pid", "until", "unwait"])
async def test_the_user_can_wait_on_anything(project, loop, stranger, kind):
    words = {"pid": f"{stranger.pid} the deploy", "until": '--until "test -e ../go"', "unwait": "--for 5m"}
    project.agent.play(hold(), "Done.")
    await loop.do("set", "Tidy up")
    await eventually(project.agent.holding)
    with pytest.raises(GoalwardError, match="No process"):
        await loop.do("wait", str(2**22 - 3))
    await loop.do("wait", words[kind])
    project.agent.release()
    await loop.reaches(status="waiting", phase=None)
    assert project.judge.requests == []
    stranger.kill()
    (project.root / "go").touch()
    if kind == "unwait":
        await loop.do("unwait")
    assert ((await loop.stopped())["status"], len(project.agent.prompts)) == ("done", 2)


async def test_a_reopened_editor_takes_up_a_wait_that_still_holds(project, loop):
    pid = await waiting_on_a_job(project, loop)
    await loop.app.close()
    assert running(pid)
    reopened = Driver(project)
    reopened.app.watch(project.folder)
    await eventually(lambda: reopened.seen and reopened.seen[-1]["status"] == "waiting")
    os.kill(pid, signal.SIGTERM)
    assert (await reopened.stopped())["status"] == "done"
    await reopened.app.close()


async def test_a_wait_that_ended_meanwhile_is_interrupted_and_resume_tells_the_agent(project, loop):
    pid = await waiting_on_a_job(project, loop)
    await loop.app.close()
    os.kill(pid, signal.SIGTERM)
    await eventually(lambda: not running(pid))
    reopened = Driver(project)
    reopened.app.watch(project.folder)
    await eventually(lambda: reopened.seen and reopened.seen[-1]["cause"] == "interrupted")
    await reopened.do("resume")
    assert (await reopened.stopped())["status"] == "done"
    assert f"{pid}" in project.agent.prompts[1]
    await reopened.app.close()


async def test_a_last_turn_that_was_followed_by_a_wait_is_still_assessed(project, loop):
    project.agent.play([hold(), "Done."])
    await loop.do("set", "Tidy up --max-turns 1")
    await eventually(project.agent.holding)
    await loop.do("wait", "--for 5m")
    project.agent.release()
    await loop.reaches(status="waiting", phase=None)
    await loop.do("unwait")
    assert (await loop.stopped())["status"] == "done"
