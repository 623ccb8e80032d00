"""A plan as its lenses show it."""

from pathlib import Path

import pytest

from tests.support.plans import giving_up, making, plan_of
from tests.support.scripted_agent import hold
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import commit, repository

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_plan_runs_from_its_lenses_and_each_task_shows_its_state(window, project):
    project.agent.play(making("c"), making("a"), giving_up(hold()))
    project.judge.play(verdict("done"))
    file = project.folder / "PLAN.md"
    file.write_text(plan_of("a", "b", "c"))
    window.open(file)
    assert await window.lens_titles(file) == ["Run plan (3 tasks)", "Run in the background"]
    await window.act(file, "Run this task", 6)
    await window.reaches("done")
    window.retype(file, file.read_text())
    assert await window.lens_titles(file, 6) == ["✓ proven"]
    assert "+c\n" in (await window.act(file, "✓ proven", 6))["message"]

    await window.act(file, "Run plan")
    await window.reaches("active", phase="working", checks=["test -f b.txt"])
    assert await window.lens_titles(file, 2) == ["✓ proven"]
    assert await window.lens_titles(file, 4) == ["↻ active · turn 2 (19 left), working"]
    project.agent.release()
    await window.reaches("blocked")
    assert await window.lens_titles(file, 4) == ["✗ blocked · It needs a key."]
    assert {"Resume", "Report"} <= set(await window.lens_titles(file))
    assert "## What is left" in (await window.act(file, "Report"))["message"]


async def test_a_plan_runs_in_a_worktree_from_its_lens(window, project):
    project.agent.play(making("a"))
    project.judge.play(verdict("done"))
    file = window.open(project.folder / "PLAN.md", plan_of("a"))
    commit(repository(project.folder))
    elsewhere = Path((await window.act(file, "Run in a worktree"))["folder"])
    await eventually(lambda: "[x]" in (elsewhere / "PLAN.md").read_text(), "the tick")
    assert (file.read_text(), (project.folder / "a.txt").exists()) == (plan_of("a"), False)


async def test_prose_is_split_by_the_judges_model_and_runs_after_one_yes(window, project):
    project.agent.play(making("a"))
    project.judge.play('{"tasks": [{"title": "Write a.txt"}]}', verdict("done"))
    (file := project.folder / "PLAN.md").write_text(
        prose := "We need a file a.txt.\n\ncheck: test -f a.txt\n"
    )
    window.picks += ["Not Now", "Run Them"]
    assert "Nothing was started. Edit PLAN.tasks.md" in str(await window.refusal("plan", "PLAN.md"))
    assert not project.agent.prompts
    await window.command("plan", "PLAN.md")
    await window.reaches("done")
    assert "- [x] T1 Write a.txt" in file.with_name("PLAN.tasks.md").read_text() and file.read_text() == prose


async def test_a_typed_plan_may_be_yaml_and_may_ask_for_a_checklist(window, project):
    project.agent.play(making("a"))
    project.judge.play('{"tasks": [{"title": "Write a.txt"}]}', verdict("done"))
    (project.folder / "plan.yaml").write_text("check: touch ran\ntasks:\n- title: Think\n  status: open\n")
    window.picks += ["Run Them"]
    await window.command("plan", "plan.yaml --propose")
    await window.reaches("done")
    assert "- [x] T1 Write a.txt" in (project.folder / "plan.tasks.md").read_text()
    assert not (project.folder / "ran").exists()


async def test_only_a_file_that_is_named_like_a_plan_and_has_tasks_gets_lenses(window, project):
    for name, text in (("README.md", plan_of("a")), ("planet.md", plan_of("a")), ("plan.md", "Ideas")):
        assert await window.lenses(window.open(project.folder / name, text)) == []
    assert await window.lenses(window.open(project.folder / "fix_plan.md", plan_of("a")))


async def test_every_format_gets_lenses_on_its_tasks_and_notes_on_the_rest(window, project):
    tasks = '{"tasks": [\n{"id": 1, "title": "A", "status": "done"},\n{"id": 2, "title": "B"}]}'
    file = window.open(project.folder / "tasks.json", tasks)
    assert await window.lens_titles(file, 2) == ["Run this task"]
    assert await window.lenses(window.open(project.folder / ".vscode/tasks.json", tasks)) == []
    window.retype(file, tasks[:-1])
    assert "not valid JSON" in (await window.diagnosed(file, "plan"))[0].message

    file = window.open(
        project.folder / "plan.md", "## 1. A\nx\n## 2. B\ny\n## Verification\n- [ ] It works\n"
    )
    assert await window.lens_titles(file, 2) == ["Run this task"]
    assert (await window.diagnosed(file, "not-a-task"))[0].range.start.line == 4
    window.shut(file)
    await window.cleared(file)
