"""A plan run from its lenses and from the palette."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import Copilot
from tests.support.plans import history, plan_of
from tests.support.scripted_model import Held
from tests.support.waiting import until
from tests.support.workspaces import commit, git, repository

pytestmark = pytest.mark.timeout(900)
install = code_server.install


@pytest.mark.parametrize("harness", ["copilot"])
def test_a_plan_runs_from_its_lens(window, project, model):
    folder, plan = project.folder, project.folder / "PLAN.md"
    plan.write_text(plan_of("a", "b", "c"))
    commit(repository(folder))
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.invalid")

    create = Copilot.create
    second = Held(create("b.txt"))
    model.agent.play(create("a.txt"), "Done.", second, "Done.", create("c.txt"), "Done.")
    window.open_file("PLAN.md")
    expect(window.lens("Run plan (3 tasks)")).to_be_visible()
    expect(window.lens("Run this task")).to_have_count(3)
    window.screenshot("plan-lenses")
    window.lens("Run and commit").click(click_count=2, delay=200)
    until(lambda: second.reached, "the second task", deadline=300)
    expect(window.lens("✓ proven · commit")).to_have_count(1)
    expect(window.lens("↻ active · turn 2")).to_be_visible()
    window.screenshot("plan-running")
    window.click_lens("Clear")
    window.page.locator(".monaco-dialog-box", has_text="Clear the plan").get_by_text("Cancel").click()
    second.release()
    expect(window.lens("✓ proven · commit")).to_have_count(3)
    expect(window.page.locator(".editor-instance .view-line", has_text="[x]")).to_have_count(3)
    assert history(folder) == [(f"Write {name}.txt", ["PLAN.md", f"{name}.txt"]) for name in "abc"]
    window.screenshot("plan-done")

    window.row(re.compile(r"^\s*1 Write a.txt")).click()
    expect(window.page.locator(".tab.active")).to_contain_text("Task 1")
    expect(window.chat).to_contain_text("until it is met: Write a.txt")
    window.screenshot("plan-task")
    window.open_file("PLAN.md")

    model.agent.play(create("d.txt"), "Done.")
    window.page.locator(".editor-instance .view-line").last.click()
    window.has_the_keyboard(window.editor)
    window.page.keyboard.press("Control+End")
    window.page.keyboard.insert_text("- [ ] Write d.txt")
    window.run("Goal: Run Plan")  # which saves it
    expect(window.quick_input).to_contain_text("Run which plan?")
    window.pick("PLAN.md")
    expect(window.quick_input).to_contain_text("In a worktree, with commits")
    window.screenshot("plan-places")
    window.pick("In this window")
    until(lambda: "[x] Write d.txt" in plan.read_text(), "the task that was typed", deadline=300)
    window.click_lens("Report")
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r"All\s4\stasks\sare\sdone"))
