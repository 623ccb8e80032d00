"""Goals in the Copilot harness, which is VS Code's default chat, as a user meets them."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server, copilot_service
from tests.e2e.vscode.pricing_project import CHECK, COUPON, FIXED, GOAL, OBJECTIVE, ROUNDING, Copilot
from tests.e2e.vscode.three_turns import three_turns
from tests.support.plans import plan_of
from tests.support.scripted_model import Held, call, verdict
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(900)
install = code_server.install

FIXES = Copilot.fix(ROUNDING), Copilot.fix(COUPON)


@pytest.fixture
def harness():
    return "copilot"


@pytest.fixture
def model(model):
    """A model takes a moment to answer a /goalward message, and by then Goalward has stopped that turn."""
    slow = Held("Too late.")
    route = model.route
    waiting = type(model.agent)(slow)

    def is_command(request):
        return request.tools and re.search(r"^/goalward", request.last("user"), re.MULTILINE)

    model.route = lambda request: waiting if is_command(request) else route(request)
    yield model
    del model.route
    slow.release()


@pytest.fixture
def settings(model, request):
    """A judge that reports its tokens, and that a busy window cannot hold up."""
    judge = {"provider": "custom", "model": "judge", "base_url": model.url}
    chosen = {f"goalward.auxiliary.goal_judge.{key}": value for key, value in judge.items()}
    return getattr(request, "param", chosen)


def tells_the_story(window):
    expect(window.chat).to_contain_text(f"Turn 3. The check {CHECK} fails")
    expect(window.chat).to_contain_text("Both bugs are fixed.")
    expect(window.page.locator(".part.auxiliarybar")).to_contain_text(f"Goal: {OBJECTIVE}")
    expect(window.chat).not_to_contain_text("Goalward ref")
    expect(window.chat).to_contain_text("Goal done, proven")
    window.chat_is_idle()


def test_set_goal_to_done(window, project, model):
    def for_the_readme():
        expect(window.chat).to_contain_text("Turn 3.")
        window.widen_side_bar(70)
        window.widen_chat(170)
        window.screenshot("readme")

    three_turns(window, project, model, lambda: window.set_goal(GOAL), *FIXES, in_turn_three=for_the_readme)
    tells_the_story(window)
    expect(window.status).to_contain_text(f"· {model.agent.output_tokens + model.judge.output_tokens} tokens")


@pytest.mark.parametrize("settings", [{}], ids=["with no setting"], indirect=True)
def test_goalward_typed_in_a_chat_to_done_and_its_control_words(window, project, model):
    three_turns(window, project, model, lambda: window.type_in_chat(f"/goalward {GOAL}"), *FIXES)
    tells_the_story(window)
    window.type_in_chat("/goalward status")
    expect(window.chat).to_contain_text(f"· {OBJECTIVE} ·")
    window.chat_is_idle()
    window.type_in_chat("/goalward stauts")
    expect(window.chat).to_contain_text("Did you mean")
    assert len(model.agent.requests) == 5

    model.agent.play(Copilot.create("NOTES.md"), "I wrote the notes.")
    window.chat_is_idle()
    window.type_in_chat("/goalward subgoal describe the fixes in NOTES.md")
    expect(window.turn(4)).to_contain_text("done")
    assert (project.folder / "NOTES.md").exists()


def test_every_key_lands_where_it_was_meant_to_through_ten_continuations(window, project, model):
    notes = itertools.count()
    verdicts = [Held(verdict("continue", "More notes are needed.")) for _ in range(10)]
    model.judge.play(*verdicts, verdict("done"))
    model.agent.play(
        lambda got: "Noted." if got.messages[-1][0] == "tool" else Copilot.create(f"{next(notes)}.txt")
    )
    (project.folder / "diary.md").write_text("")
    window.set_goal("Write notes")
    expect(window.chat).to_contain_text("Turn 1.")
    page = window.page

    def type_through(held_verdicts):
        """Keys go in without a break, from before each verdict until the turn that follows it has ended."""
        typed, keys = [], itertools.cycle("abcdefghij")

        def press():
            typed.append(next(keys))
            page.keyboard.type(typed[-1], delay=60)

        for held in held_verdicts:
            until(lambda held=held: held.reached, "a verdict")
            asked = len(model.judge.requests)
            held.release()
            until(lambda asked=asked: press() or len(model.judge.requests) > asked, "the next turn")
        return "".join(typed)

    window.open_file("diary.md")
    in_editor = type_through(verdicts[:4])
    page.keyboard.press("Control+S")
    until(lambda: (project.folder / "diary.md").read_text() == in_editor, "the editor's keys")

    window.open_terminal()
    page.keyboard.type("cat > ../keys\n")
    until((project.folder.parent / "keys").exists, "the terminal")
    in_terminal = type_through(verdicts[4:7])
    page.keyboard.press("Enter")
    until(lambda: (project.folder.parent / "keys").read_text() == f"{in_terminal}\n", "the terminal's keys")

    window.run("Chat: New Chat Editor")
    other = page.locator(".editor-instance .interactive-session")
    box = other.locator(".interactive-input-editor .monaco-editor")
    window.click_into(box)
    in_chat = type_through(verdicts[7:])
    window.reaches("done", turn=11)
    assert "".join(box.locator(".view-line").all_inner_texts()) == in_chat
    goals_chat = page.locator(".auxiliarybar .interactive-session")
    expect(goals_chat.locator(".interactive-input-editor .view-lines")).to_have_text("")
    assert all("\n\nTurn " in request.last("user") for request in model.agent.requests)
    expect(other.locator(".interactive-request")).to_have_count(0)


def test_approvals_the_stop_button_a_message_while_paused_and_a_reload(window, project, model):
    stopped = Held("Too late.")
    model.agent.play(
        Copilot.shell("truncate -s0 in-chat"), Copilot.shell("truncate -s0 in-goalward"), stopped
    )
    window.set_goal(GOAL)
    window.approve_in_chat()
    until((project.folder / "in-chat").exists, "the command that was approved in the chat")
    expect(window.row("truncate -s0 in-goalward").first).to_be_visible()
    expect(window.row("truncate -s0 in-chat").filter(has_text="asks")).to_have_count(0)
    window.reaches("waiting for you")
    window.answer("truncate -s0 in-goalward", "Allow once")
    until(lambda: stopped.reached, "the command that was approved in Goalward")
    assert (project.folder / "in-goalward").exists()
    window.press_chat_stop()
    window.reaches("paused")
    window.chat_is_idle()

    model.agent.play(FIXES[0], "I fixed the rounding.")
    window.type_in_chat("Fix only the rounding for now")
    expect(window.turn(1)).to_contain_text("your message")
    expect(window.row("pricing.py").first).to_be_visible()
    window.reaches("paused")
    window.chat_is_idle()

    model.agent.play(interrupted := Held("Too late."))
    window.type_in_chat("/goalward continue")
    until(lambda: interrupted.reached, "a turn for the reload")
    model.agent.play(FIXES[1], "I fixed the coupon.")
    window.reload()
    window.reaches("done")
    assert "I fixed the rounding." in model.agent.requests[-1].text, "it is the same chat"
    assert project.source.read_text() == FIXED


def test_set_goal_continues_a_chat_with_its_model_and_permissions(editor, window, project, model):
    user = editor.host.signed_in_client()
    chat = user.new_chat(project.folder, autoApprove="autoApprove")
    model.agent.play("They are in pricing.py.", Copilot.shell("truncate -s0 unasked"), "I made the file.")
    chat.type("Where are the prices?", model={"id": copilot_service.OTHER_MODEL})
    chat.is_idle()
    assert not model.judge.requests

    window.run("Goal: Set Goal")
    window.fill("Set a goal", "Make a file")
    window.quick_input.get_by_label("Continue a chat of this folder").click()
    window.pick(chat.title)
    user.close()
    window.reaches("done", turn=1)
    expect(window.chat).to_contain_text("I made the file.")
    assert (project.folder / "unasked").exists()
    assert "Where are the prices?" in model.agent.requests[-1].text
    assert model.agent.requests[-1].model == copilot_service.OTHER_MODEL


def test_polite_words_control_the_goal_and_no_words_replace_it(editor, window, model):
    def goal():
        return next(each for each in editor.goalward("list") if each.get("type") == "goal")["id"]

    model.agent.play(working := Held("Too late."))
    window.choose_model("Scripted model")  # which is not the harness's default
    window.set_goal(GOAL)
    until(lambda: working.reached, "turn 1")
    first = goal()
    window.type_in_chat("/goalward stop now")
    window.reaches("paused")
    window.chat_is_idle()

    window.type_in_chat("/goalward stop that, it is wrong")
    expect(window.chat).to_contain_text("Nothing was changed")
    window.screenshot("asks-before-replacing")
    window.chat_is_idle()

    model.agent.play(Copilot.ask("Which currency?"), "Thank you.")
    window.type_in_chat("/goalward continue please")
    window.reaches("waiting for you")
    window.screenshot("agent-asks")
    window.offers("Which currency?", "Open the Chat")
    window.run("Notifications: Hide Notifications")
    assert goal() == first
    assert {request.model for request in model.agent.requests} == {copilot_service.MODEL}
    window.run("Goal: Stop")
    window.reaches("paused")


def test_the_panel_follows_a_plan_and_each_chat_reaches_its_task(window, project, model):
    (project.folder / "PLAN.md").write_text(plan_of("a", "b"))
    gives_up = call("goalward_update_goal", status="unmet", blocker="I need a password.")
    first, second = Held(gives_up), Held(Copilot.create("b.txt"))
    model.agent.play(first, "Which password?", second, "Wrote b.", Copilot.create("a.txt"), "Wrote a.")
    window.type_in_chat("/goalward plan PLAN.md")
    until(lambda: first.reached, "the first task")

    box = window.chat.locator(".interactive-input-editor .monaco-editor")
    box.get_by_role("textbox").focus()
    window.page.keyboard.insert_text("It is")
    first.release()
    until(lambda: second.reached, "the second task")
    expect(window.chat).to_contain_text("The plan goes on in")
    window.screenshot("a-blocked-tasks-chat")
    window.page.keyboard.insert_text(" swordfish")
    expect(box).to_contain_text("It is swordfish")
    window.page.keyboard.press("Enter")

    expect(window.page.locator(".part.auxiliarybar")).to_contain_text("Goal: Write b.txt")
    window.reaches("working")
    second.release()
    window.reaches("done")
    expect(window.chat).to_contain_text("Wrote a.")
    expect(window.chat).to_contain_text("Goal done, proven")
    window.screenshot("the-plans-last-chat")
    prompts = [request.last("user") for request in model.agent.requests]
    assert ["swordfish" in prompt for prompt in prompts[2:]] == [False, False, True, True]
