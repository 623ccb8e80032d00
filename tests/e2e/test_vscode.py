"""The built extension in real VS Code, whose own chat agent and judge run on the scripted model.

One editor and one profile serve every test. Each test opens a folder of its own in it.
"""

import itertools
import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e import code_server
from tests.e2e.pricing_project import (
    CHECK,
    COUPON,
    FIXED,
    GOAL,
    HALF_FIXED,
    OBJECTIVE,
    ROUNDING,
    SOURCE,
    Project,
)
from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode_window import Window
from tests.support.scripted_model import Held, HttpError, Script, ScriptedModel, call, verdict
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)

FAILURE = "test_a_coupon_never_pays_out: AssertionError: -200 != 0"
COUPON_LEFT = "Tax is rounded now, but a coupon can still make a price negative."
PROVEN = "Both tests pass, and the diff fixes each bug at its cause."


def install():
    code_server.install()
    OPENCODE.install()


@pytest.fixture(scope="module")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.agent, shared_model.judge = Script("Nothing to do."), Script(verdict("done", PROVEN))
    yield shared_model
    shared_model.agent.release_all()
    shared_model.judge.release_all()


@pytest.fixture(scope="module")
def editor(shared_model, tmp_path_factory):
    env = OPENCODE.environment(tmp_path_factory.mktemp("home"), shared_model)
    with code_server.CodeServer(env, shared_model) as editor:
        yield editor


@pytest.fixture(scope="module")
def shared_window(editor):
    with sync_playwright() as playwright:
        page = editor.launch_browser(playwright).new_page(viewport={"width": 1440, "height": 860})
        page.on("dialog", lambda dialog: dialog.accept())
        window = Window(page, editor)
        window.open(Project(editor.home / "first").folder)
        window.run("Chat: Manage Language Models")  # until this is done once, chat has no model
        expect(page.get_by_text("Scripted model").first).to_be_visible()
        yield window


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def window(editor, shared_window, project, model, settings, request):
    editor.use_settings(settings)
    shared_window.open(project.folder)
    shared_window.run("View: Show Goal")
    yield shared_window
    shared_window.screenshot(re.sub(r"\W+", "-", request.node.name))


def with_settings(values):
    return pytest.mark.parametrize("settings", [pytest.param(values, id="")])


def script_three_turns(model, first_fix, second_fix):
    """The judge believes the false claim of turn 2, and the failing check overrules it. Turn 3 is held."""
    last_turn = Held(second_fix)
    model.agent.play(first_fix, "Tax is rounded now.", "All tests pass.", last_turn, "Both bugs are fixed.")
    believed = verdict("done", "The agent says so.")
    model.judge.play(verdict("continue", COUPON_LEFT), believed, verdict("done", PROVEN))
    return last_turn


def three_turns(window, project, model, start, *fixes):
    last_turn = script_three_turns(model, *fixes)
    window.open_file("test_pricing.py")
    start()

    until(lambda: last_turn.reached, "turn 3")
    window.reaches("working", turn=3)
    assert "-200 != 0" in model.agent.requests[-1].text
    assert project.source.read_text() == HALF_FIXED
    window.run("View: Focus Problems (Errors, Warnings, Infos)")
    expect(window.problem(FAILURE)).to_contain_text("Ln 11")
    expect(window.turn(2)).to_contain_text("continue")
    expect(window.row(COUPON_LEFT)).to_be_visible()
    expect(window.row(CHECK).filter(has_text="failed")).to_have_count(2)

    last_turn.release()
    window.reaches("done", turn=3)
    expect(window.notification("Goal done")).to_have_count(1)
    expect(window.turn(3)).to_contain_text("done")
    expect(window.row(CHECK).filter(has_text="passed")).to_have_count(1)
    expect(window.problem("-200 != 0")).to_have_count(0)
    assert project.source.read_text() == FIXED
    assert (len(model.agent.requests), len(model.judge.requests)) == (5, 3)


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

    window.row("pricing.py").first.click()
    diff = window.page.locator(".editor-instance .monaco-diff-editor")
    expect(window.page.locator(".tab.active")).to_contain_text("pricing.py (turn 3)")
    expect(diff.locator(".editor.modified")).to_contain_text(re.compile(r"max\(0,\scents"))
    window.screenshot("diff")

    window.turn(3).hover()
    window.turn(3).get_by_label("Roll Back to Before This Turn").click()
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
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r"resume\s\[LIMITS\]"))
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
        window.enter("The agent's name", "opencode")
        expect(window.notification("New goals use opencode")).to_be_visible()
        window.set_goal(GOAL)

    fixes = OPENCODE.write(project.source, HALF_FIXED), OPENCODE.write(project.source, FIXED)
    three_turns(window, project, model, opencode, *fixes)

    model.agent.play(OPENCODE.shell("touch approved"), "I made the file.")
    window.run("Goal: Add Subgoal")
    window.enter("Add a subgoal", "make a file")
    window.reaches("waiting for you")
    assert not (project.folder / "approved").exists()
    window.answer("touch approved", "Allow once")
    expect(window.turn(4)).to_contain_text("done")
    assert (project.folder / "approved").exists()
    window.run("Goal: Show Agent Activity")
    expect(window.page.locator(".output-view")).to_contain_text(re.compile(r"I\smade\sthe\sfile"))


def test_the_users_message_goes_first_and_a_second_chat_is_left_alone(window, project, model):
    first, second = Held(verdict("continue", "First.")), Held(verdict("continue", "Second."))
    model.judge.play(first, second, verdict("done"))
    model.agent.play(project.fix(ROUNDING), "One is fixed.", project.read(), "Noted.")
    window.set_goal(GOAL)
    until(lambda: first.reached, "the first verdict")
    window.type_in_chat("Please keep the docstring")
    first.release()
    until(lambda: second.reached, "the second verdict")
    assert "Please keep the docstring" in model.agent.requests[2].text
    expect(window.turn(2)).to_contain_text("your message")

    window.run("Goal: Pause")
    window.reaches("paused")
    window.chat_is_idle()
    model.agent.play(working := Held(project.fix(COUPON)), "Paris.", "Both are fixed.")
    window.run("Goal: Resume")
    until(lambda: working.reached, "the resumed turn")
    window.run("Chat: New Chat Editor")
    other = window.page.locator(".editor-instance .interactive-session")
    window.type_in_chat("What is the capital of France?", other)
    expect(other).to_contain_text("Paris.")
    window.chat_is_idle(other)
    assert OBJECTIVE not in model.agent.requests[-1].text
    assert len(model.judge.requests) == 2
    window.reaches("working", turn=1)

    working.release()
    window.reaches("done", turn=1)
    expect(other.locator(".interactive-request")).to_have_count(1)
    assert "France" not in model.agent.requests[-1].text

    window.type_in_chat("And of Spain?", other)
    expect(other.locator(".interactive-request")).to_have_count(2)
    window.chat_is_idle(other)
    window.run("Goal: Add Subgoal")
    window.enter("Add a subgoal", "say it again")
    expect(window.turn(4)).to_contain_text("done")
    assert "Please keep the docstring" in model.agent.requests[-1].text, "the goal's own chat was woken"
    assert "France" not in model.agent.requests[-1].text


def test_a_queued_message_does_not_starve(window, project, model):
    notes = itertools.count()

    def work(request):
        return "Noted." if request.messages[-1][0] == "tool" else project.create(f"note-{next(notes)}.txt")

    model.agent.play(first := Held(work), work)
    model.judge.play(
        lambda _: verdict("done" if "in French" in model.agent.requests[-1].text else "continue")
    )
    window.set_goal("Write notes")
    until(lambda: first.reached, "turn 1")
    window.type_in_chat("Write them in French", key="Alt+Enter")
    first.release()
    window.reaches("done", turn=5)
    expect(window.turn(5)).to_contain_text("your message")


def test_the_stop_button_and_a_reload(editor, window, project, model):
    model.agent.play(typed := Held("Too late."))
    window.type_in_chat(f"/goal {GOAL}")
    until(lambda: typed.reached, "a turn that was typed")
    window.press_chat_stop()
    window.reaches("paused", turn=0)

    model.agent.play(woken := Held("Too late."))
    window.status.click()
    window.pick("Resume")
    until(lambda: woken.reached, "a turn that Goalward began")
    window.press_chat_stop()
    window.reaches("paused", turn=0)

    model.agent.play(project.fix(ROUNDING), "I fixed the rounding.")
    model.judge.play(judging := Held(verdict("continue")))
    window.run("Goal: Resume")
    until(lambda: judging.reached, "the judge")
    window.press_chat_stop()
    window.reaches("paused", turn=1)

    model.agent.play(stopped := Held("Too late."))
    window.run("Goal: Resume")
    until(lambda: stopped.reached, "a turn for Goal: Stop")
    window.run("Goal: Stop")
    window.reaches("paused")
    window.chat_is_idle()

    model.agent.play(interrupted := Held("Too late."))
    model.judge.play(verdict("done"))
    window.run("Goal: Resume")
    until(lambda: interrupted.reached, "a turn for the reload")
    until(lambda: editor.has_saved_in_a_chat("I fixed the rounding."), "VS Code to save the chat")
    window.reload()
    window.reaches("paused")
    model.agent.play(project.fix(COUPON), "I fixed the coupon.")
    window.run("Goal: Resume")
    window.reaches("done", turn=1)
    assert "I fixed the rounding." in model.agent.requests[-1].text, "it is the same chat"
    assert project.source.read_text() == FIXED


@with_settings({"chat.agent.maxRequests": 3})
def test_a_slow_check_and_a_low_request_limit(window, project, model):
    # It outlasts a hook's default time limit once: after turn 1, which is its second run.
    (project.folder / "slow.sh").write_text("echo >> ../runs; test $(wc -l < ../runs) != 2 || sleep 35\n")
    notes = [project.create(f"note-{number}.txt") for number in range(6)]
    model.agent.play("I will write them.", *notes, "All are there.")
    model.judge.play(lambda request: verdict("done" if "All are there." in request.text else "continue"))
    window.set_goal('Write the notes --check "sh slow.sh"')
    window.reaches("checking", turn=1)
    until(lambda: len(model.agent.requests) > 1, "turn 2")
    assert "a hook blocked you" in model.agent.requests[1].text, "the hook was held throughout"
    window.reaches("done", turn="[3-5]")
    assert len(list(project.folder.glob("note-*.txt"))) == 6


def test_a_model_error_and_a_pending_approval(window, project, model):
    model.agent.play(HttpError(400, "The scripted model is out of order"))
    window.set_goal("Make a file")
    window.reaches("paused", turn=0)
    expect(window.notification("out of order")).to_be_visible()
    assert not model.judge.requests

    model.agent.play(project.terminal("rm pricing.py"), "I removed it.")
    window.answer("out of order", "Resume")
    window.approve_in_chat()
    window.reaches("done", turn=1)
    assert not project.source.exists()


def test_boundaries(window, project, model):
    (project.folder / "GOAL.md").write_text(f"{OBJECTIVE}\nboundaries: pricing.py\n")
    (project.folder / "stray.sh").write_text("echo stray >> test_pricing.py\n")
    tests = project.folder / "test_pricing.py"
    before = tests.read_bytes()
    model.agent.play(project.create("outside.txt"), project.terminal("sh stray.sh"), "I tried.")
    window.open_file("GOAL.md")
    window.click_lens("Run")
    window.approve_in_chat()
    window.reaches("paused", turn=1)
    assert "outside.txt" in model.agent.requests[1].last("tool")
    assert "boundaries" in model.agent.requests[1].last("tool")
    assert not (project.folder / "outside.txt").exists()
    assert tests.read_bytes() == before + b"stray\n"

    model.agent.play(project.fix(ROUNDING), "I stayed inside.")
    window.answer("test_pricing.py", "Revert these changes")
    window.reaches("done")
    assert tests.read_bytes() == before


def test_a_wait_on_a_background_terminal_wakes_once(window, project, model):
    script = "echo $$ > pid; echo building; until test -e go; do sleep 1; done; echo built\n"
    (project.folder / "build.sh").write_text(script)

    def pid():
        return int(until(lambda: (file := project.folder / "pid").exists() and file.read_text()))

    model.agent.play(
        project.terminal("sh build.sh", "async"),
        lambda _: call("goalward_watch_process", pid=pid()),
        "The build is running.",
        call("goalward_get_goal"),
        call("goalward_update_goal", status="complete", evidence="The log ends with built."),
        "The build is through.",
    )
    model.judge.play(lambda _: verdict("wait", "The build is running.", wait_on_pid=pid()), verdict("done"))
    window.set_goal("Build the project")
    window.approve_in_chat()
    window.reaches("waiting", turn=1)
    window.chat_is_idle()
    assert "watch_id" in model.agent.requests[2].last("tool")
    assert "sh build.sh" in model.judge.requests[0].text
    assert len(model.agent.requests) == 3

    (project.folder / "go").touch()
    window.reaches("done", turn=2)
    window.chat_is_idle()
    assert '"objective":"Build the project"' in model.agent.requests[4].last("tool")
    assert "The log ends with built." in model.judge.requests[1].text
    assert (len(model.agent.requests), len(model.judge.requests)) == (6, 2)


def test_a_lens_in_a_goal_file(window, project, model):
    contract = f"outcome: no price is a cent off, or negative\n\ncheck: {CHECK}\n\nboundaries: pricing.py\n"
    (project.folder / "GOAL.md").write_text(f"{OBJECTIVE}\n\n{contract}")
    window.open_file("GOAL.md")
    last_turn = script_three_turns(model, project.fix(ROUNDING), project.fix(COUPON))
    window.click_lens("Run")
    until(lambda: last_turn.reached, "turn 3")
    expect(window.lens("failed after turn 2")).to_be_visible()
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


def test_two_folders_a_new_goal_file_and_a_restart(window, project, model, tmp_path):
    second = Project(tmp_path / "till")
    workspace = tmp_path / "both.code-workspace"
    from_the_workspace = {"goalward.goals.max_turns": 7, "goalward.agent.command": "touch ran"}
    folders = [{"path": "shop"}, {"path": "till"}]
    workspace.write_text(json.dumps({"folders": folders, "settings": from_the_workspace}))
    window.open(workspace)
    window.reload()  # in a browser, a new workspace file starts from an empty cache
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
    model.agent.play(project.create(name), markup, project.read(), "Nothing more.")
    model.judge.play(verdict("continue", markup), verdict("blocked", markup))
    window.set_goal("Write a file")
    window.reaches("blocked", turn=2)
    for surface in (window.notification("Goal blocked"), window.row("click").first):
        expect(surface).to_contain_text(
            re.compile(r"\[click\]\W+command:workbench.action.quit\) <b>bold</b> \$\(zap\)")
        )
        expect(surface.locator("a[href*=command], b, .codicon-zap")).to_have_count(0)
        expect(surface).not_to_contain_text("\x1b")
    expect(window.row(name)).to_be_visible()
    window.status.hover()
    tooltip = window.page.locator(".monaco-hover:visible")
    expect(tooltip).to_contain_text("[click](command:workbench.action.quit) <b>bold</b>")
    expect(tooltip.locator("a, b, .codicon-zap")).to_have_count(0)

    model.agent.play("Thank you.")
    model.judge.play(verdict("done"))
    window.type_in_chat("The password is swordfish")
    window.reaches("done")
    assert project.source.read_text() == SOURCE

    window.run("Goal: Doctor")
    expect(window.page.locator(".editor-instance")).to_contain_text(re.compile(r'False\s"done"'))


@with_settings({"chat.useHooks": False})
def test_the_walkthrough_and_the_offer_of_another_agent_without_hooks(window, model):
    window.view.get_by_text("Get started").click()
    expect(window.page.locator(".gettingStartedDetailsContent")).to_contain_text("Follow the work")
    window.set_goal("Make a file")
    window.answer("chat.useHooks", "Choose Agent")
    expect(window.quick_input).to_contain_text("An ACP agent")
    assert not model.agent.requests
