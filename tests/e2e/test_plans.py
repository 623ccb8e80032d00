"""A whole backlog with real opencode on the scripted model: detached, in a worktree, and killed once."""

import os
import re
import signal

import pytest

from goalward.processes.tree import marked
from tests.e2e.real_agents import OPENCODE
from tests.e2e.test_background import project
from tests.support.plans import history, plan_of, statuses
from tests.support.processes import detached_owners
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import until
from tests.support.workspaces import git, tree

__all__ = ["project"]
pytestmark = pytest.mark.timeout(900)
install = OPENCODE.install

NAMES = "abcdefgh"
DONE = NAMES.replace("e", "")


def test_eight_tasks_with_a_false_claim_a_blocked_task_and_a_kill(project, model):
    project.write("PLAN.md", plan := plan_of(*NAMES))
    project.commit_all()
    before_the_kill = Held("Never heard.")

    def doing(name):
        return OPENCODE.write(f"{name}.txt", f"{name}\n"), f"Wrote {name}.txt."

    model.agent.play(
        *doing("a"),
        OPENCODE.shell("sed -i 's/\\[ \\]/[x]/' PLAN.md"),
        "Every task is finished.",
        *doing("b"),
        *doing("c"),
        *doing("d"),
        OPENCODE.write("half-of-e.txt", "half\n"),
        OPENCODE.goal_tool("update_goal", status="unmet", blocker="It needs the vendor's key."),
        "I cannot go on without the key.",
        doing("f")[0],
        before_the_kill,
    )
    model.judge.play(verdict("done"))
    started = project.shell("run", "--plan", "PLAN.md", "--commit", "--worktree", "--detach", "--json")
    goal_id, worktree = started.status["id"], started.status["folder"]
    assert (started.code, started.status["status"]) == (0, "active")
    project.write("NOTES.md", "Mine.\n")
    project.git("add", "NOTES.md")
    project.git("commit", "-qm", "Keep working")
    project.write("calc.py", "# Mine, and not committed.\n")
    users = (
        tree(project.folder),
        git(project.folder, "rev-parse", "HEAD"),
        git(project.folder, "status", "-s"),
    )

    until(lambda: before_the_kill.reached, "the sixth task", deadline=600)
    (owner,) = detached_owners(project)
    os.kill(owner, signal.SIGKILL)
    until(lambda: not marked(goal_id), "the agent to end with its owner")
    status = project.shell("status", "--goal", goal_id, "--json").status
    assert status["cause"] == "interrupted"
    assert statuses(status) == [*["done"] * 4, "blocked", "paused", "pending", "pending"]

    model.agent.play("It is there already.", *doing("g"), *doing("h"))
    assert project.shell("resume", "--goal", goal_id, "--detach").code == 0
    ended = project.shell("attach", goal_id, "--json")
    assert (ended.code, statuses(ended.status)) == (4, [*["done"] * 4, "blocked", *["done"] * 3])
    assert history(worktree)[1:] == [(f"Write {name}.txt", ["PLAN.md", f"{name}.txt"]) for name in DONE]
    assert git(worktree, "show", "HEAD:PLAN.md") == re.sub(r"\[ \](?! Write e)", "[x]", plan).strip()
    assert git(worktree, "status", "--short") == ""
    assert users == (
        tree(project.folder),
        git(project.folder, "rev-parse", "HEAD"),
        git(project.folder, "status", "-s"),
    )
    openings = [request for request in model.agent.requests if "Goal: Write c.txt" in request.last("user")]
    assert "Every task is finished." not in openings[0].text, "each task has a conversation of its own"

    report = project.shell("report", "--goal", goal_id).out
    commits = git(worktree, "rev-list", "--reverse", "-7", "HEAD").split()
    for name, commit in zip(DONE, commits, strict=True):
        proof = f"**Proven:** The check `test -f {name}.txt` failed at the start and passes now."
        assert f"Write {name}.txt: done, in {commit[:10]}\n  - {proof}" in report
    assert "**Blocked.** 7 of 8 tasks are done." in report and "8 files, +14 −7" in report
    assert report.partition("## What is left\n\n")[2].startswith("- **5** Write e.txt (blocked). It needs")
    assert "## Spend\n\n9 turns, " in report and "half-of-e" not in report

    merged = project.shell("merge", goal_id, "--anyway")
    assert merged.code == 0 and "`test -f a.txt`" in merged.out and project.read("h.txt") == "h\n"
