"""A remote window as it comes: no option names its Agent Host, and no test publishes it."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.sandbox import clean_env
from tests.e2e.vscode import code_server, releases
from tests.e2e.vscode.pricing_project import COUPON, FIXED, GOAL, ROUNDING, Copilot
from tests.e2e.vscode.window import Window

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(code_server.VERSION != releases.CURRENT, reason="an older one publishes no host"),
]
install = code_server.install


def test_its_host_is_found(model, project, tmp_path, playwright):
    with code_server.CodeServer(clean_env(tmp_path / "home"), model, host_socket=False) as editor:
        editor.use_settings({"goalward.server.path": str(Path(sys.executable).with_name("goalward"))})
        with editor.launch_browser(playwright) as browser:
            window = Window(browser.new_page(viewport={"width": 1440, "height": 860}), editor)
            window.open(project.folder)
            model.agent.play(Copilot.fix(ROUNDING), Copilot.fix(COUPON), "Both bugs are fixed.")
            window.set_goal(GOAL)
            window.reaches("done", turn=1)
            expect(window.chat).to_contain_text("Both bugs are fixed.")
            expect(window.chat).to_contain_text("Goal done, proven")  # only a chat on the host has notes
    assert project.source.read_text() == FIXED
