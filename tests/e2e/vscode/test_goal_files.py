"""Writing a goal file from "Set Goal", by the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install


def test_the_template_keeps_what_is_typed(window, project):
    def write_a_goal_file(goal, name):
        window.run("Goal: Set Goal")
        window.fill("Set a goal", goal)
        window.quick_input.get_by_role("button", name="Write a goal file").click()
        opened = window.editor.locator(f'.monaco-editor[data-uri$="/{name}"]')
        expect(opened).to_contain_text("boundaries:")
        window.has_the_keyboard(opened)

    def type_until_offered(text, path):
        keyboard.type(text)
        expect(window.page.locator(".suggest-widget.visible")).to_contain_text(path)

    def saved(name):
        keyboard.press("Control+S")
        return until(lambda: (project.folder / name).read_text(), f"{name} to be saved")

    keyboard = window.page.keyboard
    (project.folder / "docs").mkdir()
    (project.folder / "docs" / "prices.md").touch()
    write_a_goal_file("Charge $1 {less}", "GOAL.md")
    type_until_offered("as in docs/", "prices.md")
    keyboard.press("Tab")
    type_until_offered("npm test", "test_pricing.py")
    window.screenshot("template")
    keyboard.press("Tab")
    keyboard.type("none")
    keyboard.press("Tab")
    type_until_offered("pri", "pricing.py")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    fields = "outcome: as in docs/\ncheck: npm test\nconstraints: none\nboundaries: pricing.py\n"
    assert saved("GOAL.md") == (first := f"Charge $1 {{less}}\n\n{fields}")

    write_a_goal_file("Another goal", "2.goal.md")
    assert saved("2.goal.md").startswith("Another goal\n")
    assert (project.folder / "GOAL.md").read_text() == first
