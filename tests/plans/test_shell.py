"""Plans from the shell: what is printed, the exit codes, and kills at awkward moments."""

import pytest

from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, making, plan_of, ready_to_commit, statuses, ticks
from tests.support.waiting import until
from tests.support.workspaces import git


def test_a_run_tells_each_task_and_the_report_is_true(project):
    project.write("PLAN.md", plan_of("a", "b", "c").replace("Write c.txt", "Write c.txt <b>@all</b> #1"))
    ready_to_commit(project)
    project.agent.play(making("a"), giving_up(do.write("half.txt", "x")), making("c"))
    run = project.shell("run", "--plan", "PLAN.md", "--commit", "--approve", "all")
    assert (run.code, run.err) == (4, "")
    for words in (
        "Plan: Letters\n",
        "Task 2 of 3: Write b.txt\n",
        "✗ 2 Write b.txt · blocked · It needs a key.",
    ):
        assert words in run.out
    report = project.shell("report").out
    first, last = git(project.folder, "rev-list", "--reverse", "-2", "HEAD").split()
    for words in (
        "**Blocked.** 2 of 3 tasks are done.",
        "3 files, +4 −2",
        f"- ✓ **1** Write a.txt: done, in {first[:10]}\n  - **Proven:** The check `test -f a.txt` failed",
        f"- {last[:10]} Write c.txt \\<b\\>\\@all\\</b\\> \\#1",
        "- **2** Write b.txt (blocked). It needs a key. Its changes are set aside.",
        "## Spend\n\n3 turns, ",
    ):
        assert words in report
    assert "half.txt" not in report and str(project.root) not in report


def test_a_dry_run_shows_the_heading_over_each_task(project):
    project.write("PLAN.md", "## Agora\n- [ ] Cart\n- [ ] Tax\n## Nunca\n- [ ] Ads\n")
    rows = [" ".join(line.split()) for line in project.shell("plan", "PLAN.md", "--dry-run").out.splitlines()]
    assert rows[-5:] == ["under Agora", "task 1 Cart", "task 2 Tax", "under Nunca", "task 3 Ads"]


def test_a_dry_run_shows_the_tasks_and_bad_plans_get_one_message(project):
    project.write("PLAN.md", plan_of("a", "b").replace("[ ]", "[x]", 1))
    read = project.shell("run", "--plan", "PLAN.md", "--dry-run", "--json")
    assert statuses(read.status) == ["done", "pending"] and read.records[1]["checks"] == ["test -f b.txt"]
    assert "check: test -f b.txt" in project.shell("plan", "PLAN.md", "--dry-run").out
    project.write("prose.md", "# Ideas\n\n```\n- [ ] in code\n```\n")
    project.write("circle.md", "- [ ] T1 One (depends on T2)\n- [ ] T2 Two (depends on T1)\n")
    for fix, *words in (
        ("prose.md has no task", "--plan", "prose.md"),
        ("depend on each other", "--plan", "circle.md"),
        ("There is no file", "--plan", "absent.md"),
        ("no other goal", "Fix it", "--plan", "PLAN.md"),
        ("needs --plan", "Fix it", "--task", "1"),
    ):
        refused = project.shell("run", *words)
        assert refused.code == 2 and fix in refused.err
    assert not list(project.home.state.glob("goals.*"))


@pytest.mark.parametrize("moment", ["turn", "pre-commit", "post-commit"])
def test_a_killed_plan_goes_on_with_one_commit_for_each_task(project, moment):
    project.write("PLAN.md", plan_of("a", "b"))
    ready_to_commit(project)
    reached = project.root / "reached"
    wait = f"test -f {reached} || {{ touch {reached}; sleep 600; }}"
    if moment == "turn":
        project.agent.play([*making("a"), do.shell(wait)], "It is there.", making("b"))
    else:
        project.write(f".git/hooks/{moment}", f"#!/bin/sh\n{wait}\n").chmod(0o755)
        project.agent.play(making("a"), making("b"))
    owner = project.start("run", "--plan", "PLAN.md", "--commit")
    until(reached.exists, moment)
    owner.kill()
    owner.wait()
    assert statuses(project.status()) == ["paused", "pending"]
    resumed = project.shell("resume", "--json")
    assert (resumed.code, len(resumed.status["commits"]), ticks(project)) == (0, 2, [True, True])
    assert history(project.folder) == [(f"Write {name}.txt", ["PLAN.md", f"{name}.txt"]) for name in "ab"]
    assert git(project.folder, "status", "--short") == ""


def test_a_tick_that_a_killed_agent_left_does_not_count_in_the_next_run(project):
    project.write("PLAN.md", plan := plan_of("a", "b"))
    project.agent.play([do.write("PLAN.md", plan.replace("[ ]", "[x]")), do.hold()], making("a"), making("b"))
    owner = project.start("run", "--plan", "PLAN.md")
    until(project.agent.holding, "the turn")
    owner.kill()
    owner.wait()
    assert project.shell("run", "--plan", "PLAN.md").code == 0 and project.read("b.txt") == "b\n"


def test_nor_does_it_count_on_resume_in_a_plan_that_git_ignores(project):
    project.write(".gitignore", "PLAN.md\n")
    project.write("PLAN.md", plan := plan_of("a", "b"))
    project.agent.play([do.write("PLAN.md", plan.replace("[ ]", "[x]")), do.hold()], giving_up())
    owner = project.start("run", "--plan", "PLAN.md")
    until(project.agent.holding, "the turn")
    owner.kill()
    owner.wait()
    assert project.shell("resume").code == 4 and ticks(project) == [False, False]
    project.write("PLAN.md", plan.replace("[ ]", "[x]"))  # after a stop, the ticks are the user's
    assert project.shell("resume").code == 0
