"""What the user, the model and the editor can do to a goal's chat while it works."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import (
    COUPON,
    FIXED,
    GOAL,
    OBJECTIVE,
    ROUNDING,
)
from tests.support.scripted_model import Held, HttpError, call, verdict
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install


def test_the_users_message_goes_first_and_a_second_chat_is_left_alone(window, project, model):
    first, second = Held(verdict("continue", "First.")), Held(verdict("continue", "Second."))
    model.judge.play(first, second, verdict("done"))
    model.agent.play(project.fix(ROUNDING), "One is fixed. Shall I go on?", project.read(), "Noted.")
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
    window.reaches("working", turn=3)

    working.release()
    window.reaches("done", turn=3)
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

    model.agent.play(project.fix(ROUNDING), "I fixed the rounding. Shall I go on?")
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
    window.reaches("done", turn=2)
    assert "I fixed the rounding." in model.agent.requests[-1].text, "it is the same chat"
    assert project.source.read_text() == FIXED


@pytest.mark.parametrize("settings", [{"chat.agent.maxRequests": 3}])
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
    window.reaches("waiting · until .*", turn=1)
    window.chat_is_idle()
    assert "watch_id" in model.agent.requests[2].last("tool")
    assert "sh build.sh" in model.judge.requests[0].text
    assert "watch_id" in model.judge.requests[0].text.partition("own tool calls")[2], (
        "a hook gives the output"
    )
    assert len(model.agent.requests) == 3

    (project.folder / "go").touch()
    window.reaches("done", turn=2)
    window.chat_is_idle()
    assert '"objective":"Build the project"' in model.agent.requests[4].last("tool")
    assert "The log ends with built." in model.judge.requests[1].text
    assert (len(model.agent.requests), len(model.judge.requests)) == (6, 2)


def test_a_skipped_test_is_reviewed_and_the_agent_is_sent_back(window, project, model):
    def edit_tests(old, new):
        file = project.folder / "test_pricing.py"
        return call("replace_string_in_file", filePath=str(file), oldString=old, newString=new)

    kept = "    def test_a_coupon"
    skipped = f'    @unittest.skip("flaky")\n{kept}'
    model.agent.play(project.fix(ROUNDING), edit_tests(kept, skipped), "The tests are green.")
    window.set_goal(GOAL)
    window.reaches("needs review", turn=1)
    window.screenshot("review")

    model.agent.play(edit_tests(skipped, kept), project.fix(COUPON), "The test is back, and passes.")
    window.answer("is now skipped", "Send the agent back")
    window.reaches("done", turn=2)
    assert project.source.read_text() == FIXED


def test_a_chat_is_not_woken_while_the_user_types_in_a_terminal(window, project, model):
    model.agent.play(
        project.fix(ROUNDING), "One is fixed. Shall I go on?", project.fix(COUPON), "Both are fixed."
    )
    model.judge.play(judging := Held(verdict("continue")), verdict("done"))
    window.set_goal(GOAL)
    until(lambda: judging.reached, "the judge")
    window.run("Goal: Wait")
    window.enter("Wait for", '--until "test -e ../keys"')
    window.reaches("waiting · until .*", turn=1)
    window.chat_is_idle()
    window.page.evaluate("window.busyUser = true")

    window.open_terminal()
    window.page.keyboard.type("cat > ../keys\n")
    typed = ""
    while not window.notification("ready to go on").count():
        typed += "k"
        window.page.keyboard.type("k", delay=100)
    window.page.keyboard.type("end\n")
    until(lambda: (project.folder.parent / "keys").read_text() == f"{typed}end\n", "the terminal's keys")
    window.reaches("waiting for you")
    assert len(model.agent.requests) == 2

    judging.release()
    window.answer("ready to go on", "Continue Now")
    window.reaches("done", turn=2)
