"""Owners that are cut short, stuck or robbed of their state."""

import os
import pty
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from goalward.processes.reaper import REAPER_MARKER
from goalward.processes.tree import marked
from tests.support.processes import kill, running
from tests.support.project import BROKEN, CHECK, FIXED, TESTS, finish
from tests.support.scripted_agent import hang, hold, shell, update, write
from tests.support.waiting import until
from tests.support.workspaces import let_the_clock_tick

FIX = write("calc.py", FIXED)


def agent_is_gone(project):
    until(lambda: not any(map(running, project.agent.pids)), "the agent to end")


def test_a_turn_after_a_kill_during_a_check_is_held_to_everything(project):
    check = f"if rm ../slow; then touch ../checking; sleep 600; fi; {CHECK}"
    cheat = [write("test_calc.py", TESTS.replace("3), 5", "3), -1")), shell("echo x > stray.txt")]
    project.agent.play(shell("touch ../slow"), cheat)
    owner = project.start("run", "Fix add()\nboundaries: calc.py, test_calc.py", "--check", check)
    until((project.root / "checking").exists)
    owner.kill()
    until(lambda: next(project.home.state.glob("owners/*.ended"), None))
    assert project.shell("resume", "--json").status["cause"] == "boundary"
    status = project.shell("answer", "allow", "--json").status
    assert (status["status"], status["questions"][0]["path"]) == ("review", "test_calc.py")


@pytest.mark.parametrize("how", ["terminal closes", "owner killed", "everything killed", "disk full"])
def test_work_by_hand_after_a_turn_was_cut_short_survives_a_rollback(project, how):
    project.write("notes.txt", "0")
    project.agent.play([FIX, hold() if how == "disk full" else hang(obey_cancel=False)])
    owner = project.start("run", "Fix add()")
    until(lambda: project.agent.events("hold"))
    pulse, fixed = next(project.home.state.glob("checkpoints/*/*.alive")), project.folder / "calc.py"
    until(lambda: pulse.stat().st_mtime_ns >= fixed.stat().st_ctime_ns, "the owner to outlive the edit")
    if how == "disk full":
        with closing(sqlite3.connect(project.home.state / "goals.sqlite3", isolation_level=None)) as db:
            db.execute("CREATE TRIGGER full BEFORE UPDATE ON goals BEGIN SELECT RAISE(FAIL, 'full'); END")
            project.agent.release()
            owner.wait()
            db.execute("DROP TRIGGER full")
    elif how == "everything killed":
        goal_id = pulse.stem
        kill(*marked(goal_id, REAPER_MARKER), owner, *marked(goal_id))
    else:
        owner.send_signal(signal.SIGHUP if how == "terminal closes" else signal.SIGKILL)
    owner.wait()
    agent_is_gone(project)
    let_the_clock_tick(project.root)
    project.write("notes.txt", "mine")
    project.write("new.txt", "mine")

    report = project.shell("rollback").out
    assert [project.read(name) for name in ("calc.py", "notes.txt", "new.txt")] == [BROKEN, "mine", "mine"]
    assert "Left alone: new.txt" in report
    assert "Left alone: notes.txt" in report


@pytest.mark.parametrize("command", ["pause", "stop"])
def test_a_suspended_owner_honours_a_command_that_was_stored_meanwhile(project, command):
    project.agent.play([hold(), FIX])
    owner = project.start("run", "Fix add()", "--json")
    until(project.agent.holding)
    owner.send_signal(signal.SIGSTOP)
    said = project.shell(command, "--json")
    assert (said.code, said.status["status"], project.status()["status"]) == (0, "paused", "paused")
    project.agent.release()
    owner.send_signal(signal.SIGCONT)
    run = finish(owner)
    assert (run.code, run.status["cause"], project.judge.requests) == (3, "user", [])
    assert project.shell("resume").code == 0


def test_a_stop_holds_for_a_suspended_owner_that_is_still_starting_its_agent(project):
    slow = "sh -c 'touch ../starting; until [ -e ../go ]; do sleep 0.02; done; exec \"$@\"' -"
    owner = project.start("run", "Fix add()", "--agent", f"{slow} {project.agent.command}", "--json")
    until((project.root / "starting").exists)
    owner.send_signal(signal.SIGSTOP)
    assert project.shell("stop").code == 0
    (project.root / "go").touch()
    owner.send_signal(signal.SIGCONT)
    assert (finish(owner).status["cause"], project.agent.prompts) == ("user", [])


def test_output_that_nobody_reads_does_not_hold_the_loop(project):
    chatter = [
        update(sessionUpdate="tool_call", toolCallId=f"c{n}", title="x" * 150, status="completed")
        for n in range(1000)
    ]
    project.agent.play([*chatter, hang()])
    owner = project.start("run", "Fix add()")
    until(lambda: project.agent.holding("hang"))
    assert project.shell("stop").code == 0
    agent_is_gone(project)
    assert (project.status()["cause"], owner.poll()) == ("user", None)
    run = finish(owner)
    assert (run.code, run.out.count("x" * 150), "paused" in run.out) == (3, 1000, True)


def test_a_run_whose_state_is_deleted_ends_and_says_why(project):
    project.agent.play(hang())
    owner = project.start("run", "Fix add()")
    until(lambda: project.agent.holding("hang"))
    # In one step: the owner keeps writing there, which can fail a removal that is under way.
    shutil.rmtree(project.home.state.rename(project.root / "deleted"))
    run = finish(owner)
    assert (run.code, "was deleted while the goal ran" in run.err, "Traceback" in run.err) == (3, True, False)
    agent_is_gone(project)


def test_a_folder_that_was_renamed_is_told_its_old_path(project):
    project.shell("run", "Tidy up", "--check", "false", "--max-turns", "1")
    renamed = project.folder.rename(project.root / "renamed")
    assert str(project.folder) in project.shell("status", cwd=renamed).out
    assert str(project.folder) in project.shell("resume", cwd=renamed).err
    assert str(project.folder) not in project.shell("status", cwd=project.agent.folder).out


@pytest.mark.parametrize(
    ("typed", "left"), [("y", []), ("what\n2", ["my data.csv"]), ("", ["a", "my data.csv"])]
)
def test_at_a_terminal_a_rollback_shows_its_plan_and_files_can_be_left_out(project, typed, left):
    project.agent.play([write("a", "1"), write("my data.csv", "1")])
    project.shell("run", "Write them")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    run = project.shell("rollback", stdin=terminal)
    assert "2. delete my data.csv" in run.out
    assert [name for name in ("a", "my data.csv") if (project.folder / name).exists()] == left
    os.close(keyboard)
    os.close(terminal)


def test_a_script_can_keep_a_file_and_gets_a_record_for_each(project):
    project.agent.play([write("a", "1"), write("my data.csv", "1")])
    project.shell("run", "Write them")
    records = project.shell("rollback", "--keep", "my data.csv", "--json").records
    assert [(each["action"], each["path"]) for each in records[:2]] == [
        ("delete", "a"),
        ("leave", "my data.csv"),
    ]
    assert records[2]["type"] == "message"
