"""Writing a goal file from "Set Goal", by the keyboard."""

import pytest
from playwright.sync_api import expect

from goalward.goal.spec import Contract, GoalSpec
from goalward.goal.syntax import parse_goal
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

    def saved(name, holding):
        """The editor also saves by itself, in mid-word."""
        file = project.folder / name
        keyboard.press("Control+S")
        until(lambda: holding in file.read_text(), f"{name} to be saved")
        return parse_goal(file.read_text(), lambda path: (project.folder / path).exists())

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
    typed = saved("GOAL.md", "boundaries: pricing.py")
    assert (typed.objective, typed.checks) == ("Charge $1 {less}", ("npm test",))
    assert typed.contract == Contract(outcome="as in docs/", constraints="none", boundaries="pricing.py")
    first = (project.folder / "GOAL.md").read_text()

    write_a_goal_file("Another goal", "2.goal.md")
    assert saved("2.goal.md", "boundaries:") == GoalSpec("Another goal")  # no hint is taken for a value
    assert (project.folder / "GOAL.md").read_text() == first
