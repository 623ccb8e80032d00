"""With the Local agent and with opencode: from each way of setting a goal to done."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import (
    CHECK,
    COUPON,
    FIXED,
    GOAL,
    HALF_FIXED,
    OBJECTIVE,
    ROUNDING,
)
from tests.e2e.vscode.three_turns import FAILURE, PROVEN, script_three_turns, three_turns
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install


def test_set_goal_in_the_palette_then_diff_and_rollback(window, project, model):
    def palette():
        window.set_goal(GOAL)

    three_turns(window, project, model, palette, project.fix(ROUNDING), project.fix(COUPON))
    expect(window.status).to_contain_text(re.compile(r"~\d+ tokens"))
    expect(window.status).to_have_attribute("aria-label", re.compile(re.escape(PROVEN)))
    offered = window.offered("Goal: ")
    expect(offered.filter(has_text="Goal: Clear")).to_be_visible()
    expect(offered.filter(has_text="Goal: Pause")).to_have_count(0)
    window.page.keyboard.press("Escape")

    window.row("pricing.py").nth(1).click()  # the first is under Changes
    diff = window.page.locator(".editor-instance .monaco-diff-editor")
    expect(window.page.locator(".tab.active")).to_contain_text("pricing.py (turn 3)")
    expect(diff.locator(".editor.modified")).to_contain_text(re.compile(r"max\(0,\scents"))
    window.screenshot("diff")

    window.on_row(window.turn(3), "Roll Back to Before This Turn")
    expect(window.quick_input).to_contain_text("Restore pricing.py")
    window.screenshot("rollback")
    assert project.source.read_text() == FIXED
    window.quick_input.get_by_role("button", name="OK").click()
    expect(window.notification("Restored 1 file")).to_be_visible()
    assert project.source.read_text() == HALF_FIXED


def test_goal_typed_in_chat(window, project, model):
    def chat():
        window.type_in_chat(f"/goal {GOAL}")

    three_turns(window, project, model, chat, project.fix(ROUNDING), project.fix(COUPON))
    window.chat_is_idle()
    window.type_in_chat("/goal status")
    expect(window.notification(f"done · {OBJECTIVE}")).to_be_visible()
    window.chat_is_idle()
    window.type_in_chat("/goal help")
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r"Replace\sthe\sgoal"))
    assert len(model.agent.requests) == 5

    model.agent.play(project.create("NOTES.md"), "I wrote the notes.")
    window.chat_is_idle()
    window.type_in_chat("/subgoal describe the fixes in NOTES.md")
    expect(window.row("1. describe the fixes in NOTES.md")).to_be_visible()
    expect(window.turn(4)).to_contain_text("done")
    assert (project.folder / "NOTES.md").exists()


def test_opencode_as_the_agent(window, project, model):
    def opencode():
        window.run("Goal: Choose Agent")
        window.pick("An ACP agent…")
        window.enter("The agent's name", "opencod")
        expect(window.quick_input).to_contain_text("`opencod` was not found")
        window.page.keyboard.press("Escape")
        window.run("Goal: Choose Agent")
        window.pick("opencode")
        expect(window.notification("New goals use opencode")).to_be_visible()
        window.set_goal(GOAL)

    fixes = OPENCODE.write(project.source, HALF_FIXED), OPENCODE.write(project.source, FIXED)
    three_turns(window, project, model, opencode, *fixes)

    model.agent.play(OPENCODE.shell("truncate -s0 approved"), "I made the file.")
    window.run("Goal: Add Subgoal")
    window.enter("Add a subgoal", "make a file")
    window.reaches("waiting for you")
    assert not (project.folder / "approved").exists()
    window.answer("truncate -s0 approved", "Allow once")
    expect(window.turn(4)).to_contain_text("done")
    assert (project.folder / "approved").exists()
    window.run("Goal: Show Agent Activity")
    expect(window.page.locator(".output-view")).to_contain_text(re.compile(r"I\smade\sthe\sfile"))


def test_a_lens_in_a_goal_file(window, project, model):
    contract = f"outcome: no price is a cent off, or negative\n\ncheck: {CHECK}\n\nboundaries: pricing.py\n"
    (project.folder / "GOAL.md").write_text(f"{OBJECTIVE}\n\n{contract}")
    window.open_file("GOAL.md")
    last_turn = script_three_turns(model, project.fix(ROUNDING), project.fix(COUPON))
    window.click_lens("Run")
    until(lambda: last_turn.reached, "turn 3")
    expect(window.lens("failed with 1 failing test after turn 2")).to_be_visible()
    window.run("View: New Editor Group Below")
    window.open_file("test_pricing.py")
    expect(window.page.locator(".squiggly-error")).to_be_visible()
    window.widen_side_bar(210)
    window.screenshot("goal-file")
    window.run("View: Focus Problems (Errors, Warnings, Infos)")
    expect(window.problem(FAILURE)).to_contain_text("Ln 11")

    last_turn.release()
    window.reaches("done", turn=3)
    expect(window.lens("passed after turn 3")).to_be_visible()
    expect(window.problem("-200 != 0")).to_have_count(0)
    assert project.source.read_text() == FIXED
