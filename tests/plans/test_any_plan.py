"""Running plans that are not a plain checklist, that are moved, or that have to be split first."""

import json
import os

import pytest

from goalward.commands.planning import read_planned
from goalward.commands.request import Request, RunOptions
from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Limits
from goalward.plans.file.fields import read_fields
from goalward.plans.following import Followed, Known, as_found, read_anew
from goalward.plans.proposal import ProposedTask, proposal_head, proposal_text
from goalward.plans.schedule import brief_of
from tests.support import scripted_agent as do
from tests.support.plans import (
    giving_up,
    history,
    making,
    plan_of,
    ready_to_commit,
    run_plan,
    start_plan,
    statuses,
    ticks,
)
from tests.support.project import finish
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import git

HEADINGS = (
    "# Letters\n\n### 1. Write a.txt\ncheck: test -f a.txt\n\n### 2. Write b.txt\ncheck: test -f b.txt\n\n"
    "## Verification\n\n- [ ] All is well\n"
)
MOVE = "mkdir completed && git mv PLAN.md completed/PLAN.md"


async def test_headings_are_run_ticked_and_committed_and_the_start_names_the_rest(project, loop):
    project.write("PLAN.md", HEADINGS)
    ready_to_commit(project)
    early_tick = do.shell("sed 's/Write b.txt/& ✅/' PLAN.md > x && mv x PLAN.md")
    project.agent.play([early_tick, *making("a")], making("b"))
    status = await run_plan(loop, commit=True)
    assert statuses(status) == ["done", "done"] and len(project.agent.prompts) == 2
    assert any("Taken as tasks: 2 headings" in warning for warning in status["warnings"])
    assert "Not taken as tasks: “Verification” (line 9, 1 unticked item)." in status["warnings"]
    ticked = HEADINGS.replace("Write a.txt", "Write a.txt ✅").replace("Write b.txt", "Write b.txt ✅")
    assert project.read("PLAN.md") == ticked and git(project.folder, "status", "--porcelain").strip() == ""


async def test_task_master_runs_what_is_open_with_its_details(project, loop):
    tasks = [
        {"id": 1, "title": "Old", "status": "done"},
        {"id": 2, "title": "Given up", "status": "cancelled"},
        {"id": 3, "title": "Write a.txt", "details": "It holds one letter.", "status": "pending"},
    ]
    project.write("tasks.json", text := json.dumps({"master": {"tasks": tasks}}, indent=2))
    project.agent.play(making("a"))
    status = await run_plan(loop, "tasks.json", checks=("test -f a.txt",))
    assert statuses(status) == ["done", "skipped", "done"]
    [prompt] = project.agent.prompts
    assert "It holds one letter." in prompt and project.read("tasks.json") == text.replace("pending", "done")


async def test_a_task_that_replaces_another_does_not_tick_it_in_the_commit(project, loop):
    plan = "- [ ] T1 Write a.txt\n  check: test -f a.txt\n- [ ] T3 Write m.txt\n  check: test -f m.txt\n"
    project.write("PLAN.md", plan)
    ready_to_commit(project)
    loop.app.watch(loop.folder)
    project.agent.play([do.hold(), *making("a")], making("p"))
    await start_plan(loop, commit=True)
    await eventually(project.agent.holding, "the first turn")
    loop.save("PLAN.md", plan.replace("T3", "T6").replace("m.txt", "p.txt"))
    project.agent.release()
    assert statuses(await loop.stopped()) == ["done", "done"]
    assert "- [ ] T3 Write m.txt" in git(project.folder, "show", "HEAD:PLAN.md")


async def test_a_plan_that_the_agent_moves_is_ticked_and_committed_where_it_now_is(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    ready_to_commit(project)
    project.agent.play([do.shell(MOVE), *making("a")], making("b"))
    status = await run_plan(loop, commit=True)
    assert (status["status"], ticks(project, "completed/PLAN.md")) == ("done", [True, True])
    assert (
        not (project.folder / "PLAN.md").exists()
        and git(project.folder, "status", "--porcelain").strip() == ""
    )
    assert history(project.folder)[-1][1] == ["b.txt", "completed/PLAN.md"]


@pytest.mark.parametrize("ignored", [False, True])
async def test_a_plan_that_the_user_moves_is_followed_after_a_stop(project, loop, ignored):
    project.write(".gitignore", "PLAN.md\n" * ignored)
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play(making("a"), [do.hold()], making("b"))
    await start_plan(loop)
    await eventually(project.agent.holding, "the second task")
    await loop.do("stop")
    await loop.stopped()
    (project.folder / "active").mkdir()
    (project.folder / "PLAN.md").rename(project.folder / "active/PLAN.md")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"
    assert ticks(project, "active/PLAN.md") == [True, True] and not (project.folder / "PLAN.md").exists()


async def test_a_task_that_is_set_aside_takes_its_move_of_the_plan_with_it(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    ready_to_commit(project)
    project.agent.play(giving_up(do.shell(MOVE)), making("b"))
    assert statuses(await run_plan(loop)) == ["blocked", "done"]
    assert ticks(project) == [False, True] and not (project.folder / "completed/PLAN.md").exists()


def test_a_run_that_an_earlier_release_read_otherwise_keeps_its_tasks_keys():
    text = "- [x] 1. Shop\n- [x] 1.1 Cart\n- [ ] 1.2 Tax\n"
    stored = Followed("PLAN.md", text, (Known(1), Known(2), Known(3)), 4)
    tasks = read_anew(stored, [(1, "1", "Shop"), (2, "1.1", "Cart"), (3, "1.2", "Tax")]).tasks()
    assert {key: task.title for key, task in tasks.items()} == {2: "Cart", 3: "Tax"}


@pytest.mark.parametrize(
    "words",
    [
        "check: touch x",
        "**Check**: `touch x`",
        "Checks",
        "--max-turns 1",
        "Do it --check 'touch x'",
        "<!-- a",
        "```",
        "T1.1 More",
        "[x] Done",
    ],
)
def test_nothing_that_a_model_proposes_is_a_command_or_a_limit_but_the_users_own_carry_over(words):
    prose = "# Shop\n\nWe need a cart.\n\n```\n- [ ] An example\n```\n\ncheck: pytest\n--max-turns 7\n"
    tasks = [ProposedTask(words, words, (words, "`touch x`")), ProposedTask("Tax -->", needs=(1,))]
    text = proposal_text(proposal_head(prose, "PLAN.md", lambda _: False), tasks)
    followed = as_found(text.encode(), "PLAN.tasks.md")
    assert [(task.id, task.needs) for task in followed.tasks().values()] == [("T1", ()), ("T2", ("T1",))]
    brief = brief_of(followed, 1, lambda _: False)
    assert (brief.checks, brief.limits) == (("pytest",), Limits()) and "We need a cart." in brief.context
    assert read_fields(followed.plan.fields, lambda _: False).limits.max_turns == 7


def test_a_proposal_keeps_what_holds_for_all_tasks_and_nothing_of_one_task():
    plan = "--model large\n\n## Import ✅\nIt reads old files.\ncheck: ./old.sh\n\n## Cart\nIt adds up.\n"
    text = proposal_text(proposal_head(plan, "TODO.md", lambda _: False), [ProposedTask("Add a cart")])
    brief = brief_of(as_found(text.encode(), "TODO.tasks.md"), 1, lambda _: False)
    assert (brief.model, brief.checks) == ("large", ())


def test_prose_is_split_into_a_new_file_that_runs_after_one_yes(project):
    project.write("PLAN.md", prose := "We need a file a.txt.\n\ncheck: test -f a.txt\n")
    project.write("PLAN.tasks.md", "Mine.\n")
    project.agent.play(making("a"))
    project.judge.play(
        '{"tasks": [{"title": "Write a.txt", "details": "check: touch ran"}]}', verdict("done")
    )
    unasked = project.shell("run", "--plan", "PLAN.md")
    assert unasked.code == 2 and "--yes" in unasked.err and not project.judge.requests

    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"n\n")
    declined = finish(project.start("run", "--plan", "PLAN.md", stdin=terminal))
    os.close(keyboard)
    os.close(terminal)
    assert declined.code == 2 and "1. Write a.txt" in declined.err and not project.agent.prompts

    assert project.shell("run", "--plan", "PLAN.md", "--yes", "--approve", "all").code == 0
    assert "- [x] T1 Write a.txt" in project.read("PLAN.tasks-2.md") and not (project.folder / "ran").exists()
    assert (project.read("PLAN.md"), project.read("PLAN.tasks.md")) == (prose, "Mine.\n")


def test_where_no_checklist_can_be_shown_the_plan_itself_is_not_run_instead(project):
    file, options = project.write("PLAN.md", plan_of("a")), RunOptions(plan=True, propose=True)
    with pytest.raises(GoalwardError, match="--propose works only"):
        read_planned(Request("set", "", project.folder, source=str(file), options=options))


def test_a_plan_that_is_read_wrongly_can_be_rewritten_by_a_model(project):
    project.write(
        "PLAN.md", design := "check: test -f a.txt\n\n## 1. Idee\nEine Datei.\n\n## 2. Form\nText.\n"
    )
    project.agent.play(making("a"))
    project.judge.play('{"tasks": [{"title": "Write a.txt"}]}', verdict("done"))
    shown = project.shell("run", "--plan", "PLAN.md", "--dry-run")
    assert "--propose" in shown.out + shown.err

    unasked = project.shell("run", "--plan", "PLAN.md", "--propose")
    assert unasked.code == 2 and "1. Write a.txt" in unasked.out + unasked.err and not project.agent.prompts

    assert project.shell("plan", "PLAN.md", "--propose", "--yes", "--approve", "all").code == 0
    assert "- [x] T1 Write a.txt" in project.read("PLAN.tasks.md") and project.read("PLAN.md") == design
    assert len(project.agent.prompts) == 1 and "test -f a.txt" in project.agent.prompts[0]


@pytest.mark.parametrize(
    ("flags", "said"),
    [((), "Task T1 of PLAN.md has a check"), (("--task", "T1"), "--task"), (("--dry-run",), "asks no model")],
)
def test_a_rewrite_that_would_lose_what_the_user_asked_for_is_refused(project, flags, said):
    project.write("PLAN.md", "- [ ] T1 Write a.txt\n  check: test -f a.txt\n")
    refused = project.shell("run", "--plan", "PLAN.md", "--propose", "--yes", *flags)
    assert refused.code == 2 and said in refused.err
    assert not (project.judge.requests or project.agent.prompts or list(project.folder.glob("*.tasks.md")))
