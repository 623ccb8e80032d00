"""`--detach` and `attach`, as processes. Their output is a pipe, so one that held it open would hang."""

import os
import pty
import signal
from pathlib import Path

from goalward.processes.tree import marked
from tests.support.processes import detached_owners, running
from tests.support.project import CHECK, FIXED, finish
from tests.support.scripted_agent import hang, hold, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import until
from tests.support.workspaces import git


def processes(project):
    return [each.pid for each in marked(str(project.root), "OWNERS_OF") if each.pid != os.getpid()]


def read_until(stream, text):
    assert any(text in line for line in stream), f"the output ended without {text}"


def test_the_command_returns_and_the_owner_ends_with_the_goal(project):
    project.agent.play([write("calc.py", FIXED), hold(), "Fixed."])
    command = project.start(
        "run", "Fix add()", "--check", CHECK, "--detach", "--json", start_new_session=True
    )
    started = finish(command)
    assert (started.code, started.status["status"]) == (0, "active")
    (owner,) = detached_owners(project)
    assert os.getsid(owner) != command.pid  # so a closing terminal does not reach it
    listed = project.shell("list", "--json", cwd=project.root).records[0]
    assert (listed["id"], listed["detached"], listed["worktree"]) == (started.status["id"], True, None)

    leaves, stays = (
        project.start("attach"),
        project.start("attach", started.status["id"][:6], cwd=project.root),
    )
    for attached in (leaves, stays):
        read_until(attached.stdout, "calc.py")
    leaves.send_signal(signal.SIGINT)
    assert (finish(leaves).code, running(owner)) == (130, True)
    project.agent.release()
    followed = finish(stays)
    assert followed.code == 0 and "✓ done" in followed.out
    until(lambda: not processes(project), "every process to end")


def test_a_refusal_comes_back_and_leaves_nothing(project):
    project.commit_all()
    refused = project.shell("run", "Tidy up", "--detach", "--worktree", "--agent", "false", "--json")
    assert (refused.code, refused.status["status"], refused.records[0]["type"]) == (2, "none", "error")
    assert git(project.folder, "branch") == "* main"
    until(lambda: not processes(project), "every process to end")


def test_a_killed_owner_is_resumed_and_a_message_sends_it_back_to_the_background(project):
    project.agent.play(hang(), "Stuck.", [hold(), "Done."])
    project.judge.play(verdict("blocked"), verdict("done"))
    project.shell("run", "Tidy up", "--detach")
    until(lambda: project.agent.holding("hang"))
    os.kill(*detached_owners(project), signal.SIGKILL)
    attached = project.shell("attach", "--json")
    assert (attached.code, attached.status["cause"]) == (3, "interrupted")
    assert project.shell("resume", "--detach").code == 0
    assert project.shell("attach").code == 4
    assert project.shell("say", "Use the old API").code == 0
    until(project.agent.holding)
    assert project.shell("stop", "--json").status["cause"] == "user"
    until(lambda: not processes(project), "every process to end")


def test_with_nobody_attached_a_request_is_denied_and_the_work_goes_on(project):
    requests = [shell(line, ask=True) for line in ("mkdir -p scratch", "git push")]
    project.agent.play(requests, [write("calc.py", FIXED), "Fixed."])
    project.shell("run", "Fix add()", "--check", CHECK, "--detach")
    ended = project.shell("attach")
    assert (ended.code, [allowed for _, allowed in project.agent.permissions]) == (0, [True, False])
    assert "Denied: run `git push`. To allow it: --allow 'git push'" in ended.out


def test_a_permission_waits_for_attach_which_rings_and_takes_the_answer(project):
    project.agent.play([hold(), shell("touch allowed; sh -c true", ask=True), "Done."])
    named = project.shell("run", "Tidy up", "--detach", "--json").status["id"]
    keyboard, terminal = pty.openpty()
    attached = project.start("attach", named, stdin=terminal, stderr=terminal, cwd=project.root)
    read_until(attached.stdout, "Ctrl-C")
    project.agent.release()
    read_until(attached.stdout, f"goalward answer allow|always|deny q1 --goal {named}")
    assert b"\a" in os.read(keyboard, 1000)
    os.write(keyboard, f"goalward answer allow q1 --goal {named}\n".encode())
    assert finish(attached).code == 0 and (project.folder / "allowed").exists()
    os.close(keyboard), os.close(terminal)


def test_three_goals_at_once_are_merged_but_for_the_one_that_conflicts(project):
    project.commit_all()
    edits = [("calc.py", FIXED), ("README.md", "Adds.\n"), ("calc.py", "def add(a, b):\n    return b + a\n")]
    project.agent.play(
        *([write(*edit), hold(f"goal-{number}"), "Done."] for number, edit in enumerate(edits))
    )
    ids = []
    for number, check in enumerate((CHECK, "test -f README.md", CHECK)):
        run = project.shell("run", f"Goal {number}", "--check", check, "--worktree", "--detach", "--json")
        ids.append(run.status["id"])
        until(lambda: project.agent.holding(f"goal-{number}"))  # noqa: B023
    listed = project.shell("list", "--json").records[:-1]
    assert [(row["id"], row["status"]) for row in listed] == [(each, "active") for each in ids]
    assert len(detached_owners(project)) == len({row["branch"] for row in listed}) == 3
    assert "still running" in project.shell("merge", ids[0]).err
    for number in range(3):
        project.agent.release(f"goal-{number}")
    until(lambda: not processes(project), "every process to end")
    assert git(project.folder, "status", "--short") == ""

    assert [project.shell("merge", "--goal", each).code for each in ids[:2]] == [0, 0]
    head = git(project.folder, "rev-parse", "HEAD")
    conflict = project.shell("merge")
    assert conflict.code == 2 and "conflicts with main in calc.py" in conflict.err
    assert (git(project.folder, "rev-parse", "HEAD"), git(project.folder, "status", "--short")) == (head, "")
    assert (project.read("calc.py"), project.read("README.md")) == (FIXED, "Adds.\n")

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    cleared = project.shell("clear", stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (
        "Its unmerged work, 1 commit, would stay" in cleared.err and not Path(listed[2]["worktree"]).exists()
    )
    assert "b + a" in git(project.folder, "show", f"{listed[2]['branch']}:calc.py")
