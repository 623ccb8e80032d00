"""The rest of what the extension shows and offers."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import (
    COUPON,
    FIXED,
    GOAL,
    ROUNDING,
    SOURCE,
    Project,
)
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install


def test_two_folders_a_new_goal_file_and_a_restart(window, project, model, tmp_path):
    second = Project(tmp_path / "till")
    workspace = tmp_path / "both.code-workspace"
    from_the_workspace = {"goalward.goals.max_turns": 7, "goalward.agent.command": "touch ran"}
    folders = [{"path": "shop"}, {"path": "till"}]
    workspace.write_text(json.dumps({"folders": folders, "settings": from_the_workspace}))
    window.open(workspace)
    window.reload()  # in a browser, a new workspace file starts from an empty cache
    window.run("Goal: Merge")
    window.was_told("there is nothing to merge")
    window.run("Goal: Set Goal")
    window.pick("shop")
    window.enter("Set a goal", "")
    expect(window.page.locator(".editor-instance")).to_contain_text("outcome:")
    assert (project.folder / "GOAL.md").exists()

    model.agent.play(working := Held("Too late."))
    window.run("Goal: Set Goal")
    window.pick("till")
    window.enter("Set a goal", GOAL)
    until(lambda: working.reached, "turn 1")
    expect(window.status).to_contain_text("Goal in till: working · turn 1/7")
    window.run("Goal: Restart Server")
    expect(window.status).to_contain_text("Goal in till: paused")
    model.agent.play(second.fix(ROUNDING), second.fix(COUPON), "Both are fixed.")
    working.release()
    window.chat_is_idle()
    window.run("Goal: Resume")
    expect(window.status).to_contain_text("Goal in till: done")
    assert (project.source.read_text(), second.source.read_text()) == (SOURCE, FIXED)
    assert not list(tmp_path.glob("*/ran"))


def test_markup_stays_text_and_doctor_reports(window, project, model):
    markup = "[click](command:workbench.action.quit) <b>bold</b> $(zap) \x1b[31mred"
    name = "[a](command:x) $(zap).txt"
    model.agent.play(project.create(name), markup, project.read(), "I cannot do more.")
    model.judge.play(verdict("continue", markup), verdict("blocked", markup))
    window.set_goal("Write a file")
    window.reaches("blocked")
    for surface in (window.notification("Goal blocked"), window.row("click").first):
        expect(surface).to_contain_text(
            re.compile(r"\[click\]\W+command:workbench.action.quit\) <b>bold</b> \$\(zap\)")
        )
        expect(surface.locator("a[href*=command], b, .codicon-zap")).to_have_count(0)
        expect(surface).not_to_contain_text("\x1b")
    expect(window.row(name).first).to_be_visible()
    window.status.hover()
    tooltip = window.page.locator(".monaco-hover:visible")
    expect(tooltip).to_contain_text("[click](command:workbench.action.quit) <b>bold</b>")
    expect(tooltip.locator("a, b, .codicon-zap")).to_have_count(0)

    window.answer("Goal blocked", "Reply")
    expect(window.quick_input.locator(".quick-input-message")).to_contain_text("<b>bold</b>")
    expect(window.quick_input.locator("a[href*=command], b")).to_have_count(0)
    window.page.keyboard.press("Escape")

    model.agent.play("Thank you.")
    model.judge.play(verdict("done"))
    window.type_in_chat("The password is swordfish")
    window.reaches("done")
    assert project.source.read_text() == SOURCE

    window.run("Goal: Doctor")
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r'False\s"done"'))


@pytest.mark.parametrize("settings", [{"chat.useHooks": False}])
def test_the_walkthrough_and_the_offer_of_another_agent_without_hooks(editor, window, model):
    window.view.get_by_text("Get started").click()
    expect(window.page.locator(".gettingStartedDetailsContent")).to_contain_text("Follow the work")
    with editor.with_server_suspended():  # a goal that is entered outlasts its box
        window.set_goal("Make a file")
        window.run("View: Show Explorer")
    window.answer("chat.useHooks", "Choose Agent")
    expect(window.quick_input).to_contain_text("An ACP agent")
    assert not model.agent.requests


def test_no_folder_and_an_untrusted_one_say_what_to_do(window, editor, project):
    window.page.goto(f"{editor.url}/?ew=true")
    window.server_is_up()
    window.run("View: Show Goal")
    expect(window.view.get_by_role("button", name="Open Folder")).to_be_visible()
    window.run("Goal: Help")
    expect(window.editor).to_contain_text(re.compile(r"Replace\sthe\sgoal"))
    window.run("Goal: Set Goal")
    expect(window.notification("Open one first").get_by_role("button", name="Open Folder")).to_be_visible()

    editor.use_settings({"security.workspace.trust.enabled": True})
    window.open(project.folder)
    window.run("Goal: Set Goal")
    window.answer("until you trust", "Manage Workspace Trust")
    window.screenshot("untrusted")
    window.page.locator(".workspace-trust-editor").get_by_role(
        "button", name=re.compile("^Trust")
    ).first.click()
    expect(window.status.locator(".codicon-target")).to_be_visible()
