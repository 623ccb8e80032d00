"""One process runs a goal. Others reach it, and take over when it dies."""

import os
import pty
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.processes import running
from tests.support.project import CHECK, FIXED, finish
from tests.support.scripted_agent import background, hang, hold, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import until

GOALWARD = f"{sys.executable} -m goalward"


def test_commands_from_another_shell_reach_the_running_goal(project):
    project.agent.play([hold(), "Working."])
    owner = project.start("run", "Tidy up", "--json")
    until(project.agent.holding)
    assert project.status()["status"] == "active"
    assert project.shell("subgoal", "Add", "--verbose").out == "1. Add --verbose\n"
    assert "`goalward stop` first" in project.shell("run", "Another goal").err
    assert project.shell("pause", "--json").status["status"] == "paused"
    project.agent.release()
    run = finish(owner)
    assert (run.code, run.status["subgoals"], run.status["turns_used"]) == (3, ["Add --verbose"], 1)


def test_resume_in_a_second_shell_follows_the_owner_to_the_end(project):
    project.judge.play(verdict("wait", wait_for_seconds=600), verdict("done"))
    owner = project.start("run", "Tidy up")
    until(lambda: project.status()["status"] == "waiting")
    assert project.shell("resume", "--json").status["status"] == "done"
    assert finish(owner).code == 0


def test_ctrl_c_pauses(project):
    project.agent.play(hang())
    owner = project.start("run", "Tidy up", "--json", start_new_session=True)
    until(lambda: project.agent.holding("hang"))
    os.killpg(owner.pid, signal.SIGINT)
    run = finish(owner)
    assert (run.code, run.status["cause"], run.err) == (3, "user", "")
    assert not any(map(running, project.agent.pids))


def test_a_killed_owner_leaves_no_orphan_and_one_resume_continues(project):
    fix = [write("calc.py", FIXED), "Fixed."]
    project.agent.play(
        write("notes.txt", "one"),
        [write("notes.txt", "two"), background("sleep 600"), hang(obey_cancel=False)],
        fix,
    )
    owner = project.start("run", "Fix add()\nboundaries: calc.py, notes.txt", "--check", CHECK)
    until(lambda: project.agent.holding("hang"))
    owner.kill()
    until(lambda: not any(map(running, project.agent.pids + project.agent.background_pids)), "the sweep")
    status = project.status()
    assert (status["status"], status["cause"]) == ("paused", "interrupted")
    assert (status["turns_used"], status["tokens_used"]) == (1, 160)

    stamp = until(lambda: next(project.home.state.glob("owners/*.ended"), None))
    until(
        lambda: project.write("mine.txt", "written after the crash").stat().st_mtime > stamp.stat().st_mtime
    )
    assert "+two" in project.shell("diff", "2").out
    resumed = project.shell("resume", "--json")
    assert (resumed.code, resumed.status["id"], resumed.status["tokens_used"]) == (0, status["id"], 320)
    assert len({session for _, session in project.agent.sessions}) == 1


def test_the_agent_and_the_checks_cannot_change_the_goal(project):
    attempts = ["answer yes", "resume --tokens 9M", "clear", "status"]
    commands = [f"{GOALWARD} {words}" for words in attempts] + [
        f"env -u GOALWARD_GOAL {GOALWARD} pause; exit $?"
    ]
    project.agent.play([*map(shell, commands), "Done."])
    run = project.shell("run", "Tidy up --tokens 5k", "--check", f"! {GOALWARD} stop", "--json")
    assert [code for code, _ in project.agent.shell_results] == [2, 2, 2, 0, 2]
    assert "Only the user" in project.agent.shell_results[0][1]
    assert (run.status["status"], run.status["token_budget"]) == ("done", 5000)


def test_resume_with_no_headroom_spends_nothing_and_says_how_to_raise_the_limit(project):
    project.judge.play(verdict("continue"))
    project.shell("run", "Tidy up --tokens 10")
    prompts = len(project.agent.prompts)
    run = project.shell("resume")
    assert (run.code, "--tokens" in run.err, len(project.agent.prompts)) == (3, True, prompts)


@pytest.mark.parametrize("typed", [b"allow\n", b"y\n"])
def test_a_person_at_the_terminal_answers_a_permission_request(project, typed):
    keyboard, terminal = pty.openpty()
    project.agent.play([shell("truncate -s0 built", ask=True), "Built."])
    owner = project.start("run", "Build it", "--check", "test -e built", stdin=terminal)
    until(lambda: project.status()["questions"])
    os.write(keyboard, typed)
    run = finish(owner)
    assert (run.code, "The agent asks to run `truncate -s0 built`." in run.out) == (0, True)
    os.close(keyboard)
    os.close(terminal)


def test_a_run_whose_goal_was_replaced_does_not_take_credit_for_the_new_one(project):
    project.judge.play(verdict("wait", wait_for_seconds=600), verdict("done"))
    owner = project.start("run", "The first goal", "--json")
    until(lambda: project.status()["status"] == "waiting")
    assert project.shell("run", "The second goal").code == 0
    run = finish(owner)
    assert (run.code, run.status["objective"], run.status["status"]) == (3, "The first goal", "cleared")


def test_a_goal_that_cannot_be_stored_stops_and_can_be_resumed(project):
    project.agent.play([hold(), "Done."])
    owner = project.start("run", "Tidy up")
    until(project.agent.holding)
    with closing(sqlite3.connect(project.home.state / "goals.sqlite3", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER full BEFORE UPDATE ON goals BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        project.agent.release()
        run = finish(owner)
        db.execute("DROP TRIGGER full")
    assert (run.code, "disk is full" in run.err, project.status()["cause"]) == (3, True, "interrupted")
    assert project.shell("resume").code == 0
