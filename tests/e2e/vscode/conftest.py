"""One editor and one profile serve every test. Each test opens a folder of its own in it."""

import contextlib
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import (
    Project,
)
from tests.e2e.vscode.window import Window
from tests.support.scripted_model import Script, ScriptedModel, verdict
from tests.support.waiting import until


@pytest.fixture(scope="package")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.agent, shared_model.judge = Script("Nothing to do."), Script(verdict("done"))
    yield shared_model
    shared_model.agent.release_all()
    shared_model.judge.release_all()


@pytest.fixture(scope="package")
def editor(shared_model, tmp_path_factory):
    env = OPENCODE.environment(tmp_path_factory.mktemp("home"), shared_model)
    with code_server.CodeServer(env, shared_model) as editor:
        yield editor


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def shared_window(editor, playwright):
    with editor.launch_browser(playwright) as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.on("dialog", lambda dialog: dialog.accept())
        window = Window(page, editor)
        window.open(Project(editor.home / "first").folder)

        def chat_is_on():
            """A new profile turns the chat's extension off, which may come after this has turned it on."""
            window.run("Chat: Manage Language Models")
            with contextlib.suppress(AssertionError):  # a second try too soon loses the palette to the first
                return until(editor.runs_the_chat_extension, deadline=40)

        until(chat_is_on, "the chat's extension to start", deadline=240)
        expect(page.get_by_text("Scripted model").first).to_be_visible()
        yield window


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def harness():
    """With "local" the editor is as in a remote window, which publishes no Agent Host."""
    return "local"


@pytest.fixture
def window(editor, shared_window, project, model, settings, harness, request):
    defaults = ("chat.defaultToCopilotHarness", "chat.editor.preferCopilotHarness")
    editor.use_settings(dict.fromkeys(defaults, harness == "copilot") | settings)
    entry = editor.host.publish(editor.user_data)
    if harness == "local":
        entry.unlink()
    editor.clear_goals()  # or "Other Goals" would list those of earlier tests
    shared_window.allow_toasts(harness == "local")
    shared_window.open(project.folder)
    shared_window.run("View: Show Goal")
    yield shared_window
    shared_window.screenshot(re.sub(r"\W+", "-", request.node.name))
