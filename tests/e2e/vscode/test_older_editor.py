"""VS Code 1.99 with no chat stands in for the editors that are built on VS Code."""

import pytest
from playwright.sync_api import expect

from tests.e2e import toolchain
from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import FIXED, GOAL
from tests.e2e.vscode.window import Window

pytestmark = pytest.mark.timeout(900)


def older_code_server():
    return toolchain.conda("code-server-4.99.4", "code-server=4.99.4")


def install():
    code_server.install()
    older_code_server()


class OlderCodeServer(code_server.CodeServer):
    def _options(self):
        return []

    def _program(self):
        prefix = older_code_server()
        return [prefix / "bin" / "node", prefix / "share" / "code-server" / "out" / "node" / "entry.js"]


@pytest.fixture
def window(shared_window, model, project, tmp_path):
    with OlderCodeServer(OPENCODE.environment(tmp_path / "home", model), model) as editor:
        browser, size = shared_window.page.context.browser, shared_window.page.viewport_size
        window = Window(browser.new_page(viewport=size), editor)
        window.open(project.folder)
        yield window
        window.screenshot("older-editor")
        window.page.close()


def test_it_installs_and_one_press_gives_the_goal_to_an_installed_agent(window, project, model):
    model.agent.play(OPENCODE.write(project.source, FIXED), "Both are fixed.")
    window.run("View: Show Goal")
    window.set_goal(GOAL)
    offer = window.notification("cannot reach a chat")
    expect(offer.get_by_role("button", name="Choose Agent")).to_be_visible()
    window.screenshot("older-editor-offer")
    offer.get_by_role("button", name="Use opencode").click()
    expect(window.status).to_contain_text("done, proven")
    assert project.source.read_text() == FIXED
    window.press("Show Diff")
    expect(window.page.locator(".tab.active")).to_contain_text("pricing.py")
