"""Goals in the background, from "Set Goal" to their merge, with real opencode."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import FIXED, GOAL, OBJECTIVE, SOURCE
from tests.support.scripted_model import Held
from tests.support.waiting import until
from tests.support.workspaces import commit, git, repository

pytestmark = pytest.mark.timeout(900)
install = code_server.install


def row(window, text):
    return window.others.locator(".monaco-list-row", has_text=text)


def press(window, button):
    window.on_row(row(window, OBJECTIVE[:12]).first, button)


def agree_to_merge(window):
    window.page.locator(".monaco-dialog-box").get_by_role("button", name="Merge").click()


def allow(window):
    row(window, "The agent asks").click()
    button = window.page.locator(".monaco-dialog-box").get_by_role("button", name="Allow once")
    expect(button).to_be_visible()
    window.screenshot("background-asks")
    button.click()


@pytest.mark.parametrize("settings", [{"goalward.agent.command": "opencode"}])
def test_a_goal_in_a_worktree_outlasts_a_reload_and_is_merged_from_the_list(window, project, model):
    commit(repository(project.folder))
    git(project.folder, "config", "user.name", "Test")
    git(project.folder, "config", "user.email", "test@example.invalid")
    model.agent.play(OPENCODE.write("pricing.py", FIXED), working := Held("Too late."))
    window.run("Goal: Set Goal")
    window.fill("Set a goal", GOAL)
    window.quick_input.get_by_role("button", name="Run in the background").click()
    window.screenshot("background-places")
    window.pick("In a worktree")
    until(lambda: working.reached, "turn 1")
    window.screenshot("background-started")
    window.reload()
    expect(row(window, "Working")).to_be_visible()
    expect(window.status).to_contain_text("Background goal: working")
    press(window, "Stop")
    expect(row(window, "Paused")).to_be_visible()

    assert project.source.read_text() == SOURCE
    project.source.write_text(mine := SOURCE.replace("cents - coupon", "cents - abs(coupon)"))
    git(project.folder, "commit", "-qam", "Mine")
    window.run("Goal: Merge")
    window.quick_input.locator(".monaco-list-row", has_text=OBJECTIVE).click()
    window.answer("is not done", "Merge Anyway")
    window.offers("conflicts with main", "Have the Agent Fix It")
    window.run("Notifications: Clear All Notifications")

    model.agent.play(OPENCODE.shell("truncate -s0 approved"), "Both are fixed.")
    press(window, "Resume")
    allow(window)
    expect(row(window, "ready to merge")).to_be_visible()
    assert project.source.read_text() == mine
    window.screenshot("background-done")

    window.answer("Goal done", "Merge")
    agree_to_merge(window)
    window.offers("conflicts with main in pricing.py", "Open in a New Window")
    window.screenshot("background-conflict")
    resolving = OPENCODE.shell("git merge -q -X ours -m Merge main")
    model.agent.play(resolving, "Resolved.")
    window.answer("conflicts with main", "Have the Agent Fix It")
    allow(window)
    expect(row(window, "ready to merge")).to_be_visible()
    expect(window.status).to_contain_text("Background goal: proven, ready to merge")
    row(window, OBJECTIVE[:12]).first.click()
    window.pick("Show Diff")
    expect(window.page.locator(".tab.active")).to_contain_text(f"To merge: {OBJECTIVE}")
    expect(window.editor).to_contain_text("abs(coupon)")
    window.screenshot("background-diff")
    press(window, "Merge")
    agree_to_merge(window)
    expect(row(window, re.compile(r"^\s*Merged"))).to_be_visible()
    assert project.source.read_text() == FIXED
    window.screenshot("background-merged")
    window.answer("Passed on the merged result", "Remove Worktree")
    expect(window.others).to_have_count(0)
    assert git(project.folder, "branch") == "* main"
