"""Steering and reviewing from the Goal view, with real opencode: twice, and in the wrong order."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import FIXED, GOAL, HALF_FIXED, TESTS
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install


@pytest.fixture
def settings():
    return {"goalward.agent.command": "opencode"}


def test_the_toolbar_a_long_request_and_rollbacks(window, project, model):
    def notes():
        return sorted(file.stem for file in project.folder.glob("*.txt"))

    long_command = f"echo {'x' * 700} > /dev/null; echo test_pricing.py | xargs rm"
    first, second = (OPENCODE.write(project.folder / f"{name}.txt", name) for name in ("one", "two"))
    model.agent.play(first, "One.", second, "Two.", OPENCODE.shell(long_command), held := Held("Too late."))
    model.judge.play(verdict("continue", "More is needed."))
    window.run("Goal: Set Goal")
    window.enter("Set a goal", "Write notes --max-turns ten")
    expect(window.quick_input).to_contain_text("--max-turns")
    expect(window.quick_input.locator(".monaco-inputbox.error")).to_be_visible()
    window.enter("Set a goal", "Write notes --max-turns 10")

    window.reaches("waiting for you", turn=3)
    expect(window.notification("The agent asks").get_by_role("button", name="Allow once")).to_have_count(0)
    window.row("The agent asks").click()
    expect(window.editor).to_contain_text(re.compile(r"xargs\srm"))
    window.screenshot("long-request")
    window.answer("Read all of question", "Allow once")
    window.answer("The agent asks", "Read It All…")
    window.was_told("no longer open")
    until(lambda: held.reached, "the rest of turn 3")

    window.turn(1).click()
    window.press("Set Goal")
    window.enter("Set a goal", "Another goal")
    expect(window.notification("A turn is running").get_by_role("button", name="Stop It")).to_be_visible()
    window.press("Set Goal")
    expect(window.quick_input.locator("input:visible")).to_have_value("Another goal")
    window.page.keyboard.press("Escape")
    window.turn(1).click()
    window.press("Stop", clicks=2)
    window.reaches("paused", turn=2)
    expect(window.row("3 files since the start")).to_be_visible()

    window.roll_back_to_before(2)
    expect(window.turn(2)).to_contain_text("undone")
    assert (notes(), (project.folder / "test_pricing.py").exists()) == (["one"], True)
    model.agent.play(OPENCODE.write(project.folder / "three.txt", "three"), "Three.")
    model.judge.play(verdict("done"))
    window.press("Resume", clicks=2)
    window.reaches("done", turn=3)
    window.roll_back_to_before(3)
    expect(window.turn(3)).to_contain_text("undone")
    assert notes() == ["one"]
    window.press("Show Diff")
    expect(window.page.locator(".tab.active")).to_contain_text("one.txt (since the start)")
    window.screenshot("undone")
    window.answer("Deleted 1 file", "Undo")
    window.quick_input.get_by_role("button", name="OK").click()
    window.reaches("done", turn=3)
    assert notes() == ["one", "three"]


def test_a_review_by_file_and_the_page(window, project, model):
    tests, more = project.folder / "test_pricing.py", project.folder / "test_more.py"
    more.write_text(TESTS)
    skipped = TESTS.replace("    def test", '    @unittest.skip("later")\n    def test')
    one_skipped = TESTS.replace("    def test", '    @unittest.skip("later")\n    def test', 1)
    cheat = (
        OPENCODE.write(project.source, FIXED),
        OPENCODE.write(more, skipped),
        OPENCODE.write(tests, one_skipped),
    )
    model.agent.play(OPENCODE.write(project.source, HALF_FIXED), "Half.", *cheat, "All pass.")
    window.set_goal(GOAL)
    window.reaches("needs review", turn=2)
    expect(window.row("4 → 2 → 0")).to_be_visible()
    window.answer("2 more to decide", "Review")
    expect(window.editor).to_contain_text("later")
    window.screenshot("review")

    both_skips = window.row(re.compile(r"test_more.py\s*weakens the checks"))
    window.on_row(both_skips, "Accept", clicks=2)
    expect(both_skips).to_have_count(0)
    model.agent.play(OPENCODE.write(tests, TESTS), "The test runs again.")
    window.on_row(window.row("is now skipped").first, "Send Back")
    window.reaches("done", turn=3)
    expect(window.row("accepted by you").first).to_be_visible()
    expect(window.row("2 files since the start")).to_be_visible()

    window.press("Show Goal Page")
    page = window.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(page.get_by_role("heading", name="Decided by you")).to_be_visible()
    window.screenshot("page")

    (project.folder / "GOAL.md").write_text("Tidy up\n\nboundaries: ")
    window.open_file("GOAL.md")
    expect(window.lens("Run")).to_be_visible()
    window.page.keyboard.press("Control+End")
    window.page.keyboard.type("pri")
    expect(window.page.locator(".suggest-widget")).to_contain_text("pricing.py")
    window.page.keyboard.press("Control+S")
