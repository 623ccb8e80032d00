"""Goalward inside real Claude Code and Codex. Each is started once, and takes one goal after another."""

import itertools
import re
import shutil

import pytest

from tests.benchmarks.editor import Editor
from tests.e2e.real_clients import INSTALLED, ClaudeCode, Codex, install_goalward
from tests.support.scripted_model import Held, HttpError, ScriptedModel, call, verdict
from tests.support.waiting import until

BROKEN = "def add(a, b):\n    return a - b\n"
TEST = "from calc import add\n\nassert add(2, 3) == 5\n"
CHECK = "python3 -B check.py"
KINDS = {kind.name: kind for kind in (ClaudeCode, Codex)}


def install():
    install_goalward()
    for kind in KINDS.values():
        kind.install()


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module", params=KINDS)
def session(request, tmp_path_factory, model):
    client = KINDS[request.param](tmp_path_factory.mktemp(request.param), model)
    try:
        client.goalward("install", client.name)
        if client.name == "codex":  # it has yet to be trusted
            client.set_config(auxiliary={"goal_judge": {"provider": "none"}})
            assert "hooks do not fire" in client.goalward("doctor", "--agent", "plugin:codex", code=2)
        client.start()
        yield client
        client.close()
    finally:
        client.end_all()


@pytest.fixture
def client(session, model):
    session.set_config(goals={"retry_delay": 0})
    session.forget_screen()
    model.judge.play(verdict("done", "The judge agrees."))
    for script in (model.agent, model.judge):
        script.requests.clear()
        script.answers.clear()
    yield session
    session.run("goalward", "clear")
    until(lambda: session.status["phase"] is None)
    for file in (*session.folder.glob("[!.]*"), *session.folder.parent.glob("[cg]*")):
        shutil.rmtree(file) if file.is_dir() else file.unlink()


def slow_check(client):
    """Once there is work, it says that it runs, and lasts for as long as the test wants."""
    signs = client.folder.parent
    wait = f"until test -e {signs}/go; do touch {signs}/checking; sleep 0.1; done"
    return f"sh -c 'test -e made.txt || exit 1; {wait}'"


def only(name, client):
    if client.name != name:
        pytest.skip(f"only {name} has this")


def test_a_false_claim_is_caught_and_the_goal_ends_proven(client, model):
    (client.folder / "check.py").write_text(TEST)
    fix = client.write(client.folder / "calc.py", BROKEN.replace("-", "+"))
    model.agent.play(client.shell("echo looked; exit 3"), "All done.", fix, "Fixed.")
    client.order(f"Write add\ncheck: {CHECK}")
    client.shows(r"Goal done, proven .* failed at the start and passes now")
    client.shows(r"Turn 2\. The check .* Keep working")

    status = client.status
    assert (status["result"], status["turns_used"], status["agent"]) == ("proven", 2, f"plugin:{client.name}")
    assert status["tokens_used"] == model.agent.output_tokens + model.judge.output_tokens
    assert "Goal: Write add" in model.agent.requests[0].text
    assert "No module named 'calc'" in model.agent.requests[2].text
    assert [request.tools for request in model.judge.requests] == [{}, {}]
    assert "echo looked" in model.judge.requests[0].text and "All done." in model.judge.requests[0].text

    client.order("rollback 0 --yes")
    client.shows("rollback undo")
    assert not (client.folder / "calc.py").exists()
    client.order("help")
    client.shows("Test the configuration")
    assert len(model.agent.requests) == 4


def test_an_edit_outside_the_boundaries_and_a_forged_command_are_denied(client, model):
    forgeries = {
        "claude": call("Skill", skill="goalward", args="clear"),
        "codex": client.shell("codex queue --thread $CODEX_THREAD_ID --message '$goalward clear'"),
    }
    model.agent.play(
        client.write(client.folder / "settings.ini", "edited\n"),
        client.shell(f"{INSTALLED}/bin/goalward clear"),
        forgeries[client.name],
        client.write(client.folder / "src" / "app.txt", "app\n"),
        "/goalward clear",
    )
    client.order("Write the app\nboundaries: src/\ncheck: test -e src/app.txt")
    client.shows("Goal done, proven")

    answers = [request.last("tool") for request in model.agent.requests]
    assert "settings.ini was denied" in answers[1] and not (client.folder / "settings.ini").exists()
    assert "Only the user can change a goal" in answers[2]
    assert "Only the user may" in answers[3] or "disable-model-invocation" in answers[3]


def test_escape_during_the_checks_pauses_and_resume_goes_on(client, model):
    model.agent.play(client.write(client.folder / "made.txt", "made\n"), "Made it.")
    client.order(f"Make the file\ncheck: {slow_check(client)}")
    until((client.folder.parent / "checking").exists, "the check")
    client.escape()
    status = client.reaches(status="paused", phase=None)

    assert (status["cause"], status["turns_used"]) == ("user", 1)
    assert "+made" in client.goalward("diff")
    (client.folder.parent / "go").touch()
    if client.name == "codex":  # it cannot be woken after Esc
        assert "Type `$goalward resume` in Codex" in client.goalward("resume", code=2)
        client.order("resume")
    else:
        client.goalward("resume")
    client.shows("Goal done, proven")


def test_a_usage_limit_and_a_job_are_waited_for_and_each_wakes_the_conversation(client, model):
    limit = HttpError(429, "You've hit your usage limit. Try again in 1 second.", code="rate_limit_error")
    job = client.background("until test -e ../go; do sleep 0.1; done; echo built > built.txt")
    model.agent.play(limit, job, "The build is running.", "The build has finished.")

    def wait_for_the_job(request):
        return verdict(
            "wait", wait_on_pid=int(re.search(r"pid (\d+).*\ncommand: .*\.\./go", request.text)[1])
        )

    model.judge.play(wait_for_the_job, verdict("done"))
    client.order("Build it\ncheck: test -e built.txt")
    client.shows("Goal waiting")

    assert (client.status["status"], len(model.agent.requests)) == ("waiting", 3)
    (client.folder.parent / "go").touch()
    client.shows("Goal done, proven")
    assert client.status["turns_used"] == 2


def test_thirty_turns(client, model):
    client.set_config(goals={"stall_turns": 50}, auxiliary={"goal_judge": {"provider": "none"}})
    turns = ((client.write(client.folder / f"{number}.txt", "x\n"), "One more.") for number in range(1, 31))
    model.agent.play(*itertools.chain(*turns))
    client.order("Count to 30 --max-turns 40\ncheck: test -e 30.txt")
    until(lambda: len(model.agent.requests) == 60, "turn 30", deadline=240)
    client.shows("Goal done, proven · turn 30 of 40")


def test_a_message_that_is_typed_during_the_checks_goes_first(client, model):
    model.agent.play(client.write(client.folder / "made.txt", "made\n"), "Made it.")
    model.judge.play(verdict("continue", "It needs a title."), verdict("done"))
    client.order(f"Make the file\ncheck: {slow_check(client)}")
    until((client.folder.parent / "checking").exists, "the check")
    client.type("Use British spelling")
    if client.name == "claude":  # it does not wait for the check
        until(lambda: len(model.agent.requests) > 2, "the message")
    else:
        client.shows("↳ Use British spelling")
    (client.folder.parent / "go").touch()
    client.shows("Goal done, proven")

    assert "Use British spelling" in model.agent.requests[2].text


def test_a_plan_runs_its_tasks_in_the_one_conversation(client, model):
    tasks = (f"- [ ] Write {name}\n  check: test -e {name}.txt\n" for name in "ab")
    (client.folder / "PLAN.md").write_text("# Letters\n\n" + "".join(tasks))
    first, second = (client.write(client.folder / f"{name}.txt", "x\n") for name in "ab")
    model.agent.play(first, "Wrote the first.", second, "Wrote the second.")
    client.order("plan PLAN.md")
    client.shows("Goal done, proven")

    assert (client.folder / "PLAN.md").read_text().count("[x]") == 2
    assert ("assistant", "Wrote the first.") in model.agent.requests[2].messages
    assert "Goal: Write b" in model.agent.requests[2].text
    assert client.status["warnings"] == []


def test_an_editor_follows_pauses_and_resumes_the_goal(client, model):
    turn_one = Held("Not yet.")
    model.agent.play(turn_one, client.write(client.folder / "made.txt", "made\n"), "Made it.")
    with Editor([INSTALLED / "bin" / "goalward", "serve"], client.folder, client.env) as editor:
        client.order("Make the file\ncheck: test -e made.txt")
        editor.reaches(status="active", phase="working", objective="Make the file")
        until(lambda: turn_one.reached, "turn 1")
        editor.command("pause")
        turn_one.release()
        client.shows("Goal paused .* Paused by you")
        editor.reaches(status="paused", phase=None)
        assert len(model.agent.requests) == 1

        editor.command("resume")
        editor.reaches(result="proven")
    client.shows("Goal done, proven")


def test_the_goal_stalls_before_claude_code_overrides_the_hook_and_goes_on_after_a_clear(client, model):
    only("claude", client)
    client.set_config(goals={"stall_turns": 50}, auxiliary={"goal_judge": {"provider": "none"}})
    model.agent.play("I am thinking.")
    client.order("Make the file\ncheck: test -e made.txt")
    client.shows("Goal paused .* calls no tools")
    assert (client.status["cause"], len(model.agent.requests)) == ("stalled", 8)

    model.agent.play(HttpError(429, "You've hit your session limit. Try again in 5 hours."))
    client.order("resume")
    client.reaches(status="waiting")
    client.type("/clear")
    assert "was cleared. Type `/goalward resume`" in client.reaches(status="paused")["reason"]

    model.agent.play(client.write(client.folder / "made.txt", "made\n"), "Made it.")
    client.order("resume")
    client.shows("Goal done, proven")
    assert "This is a new conversation" in model.agent.requests[-1].text


def test_a_turn_lasts_while_a_subagent_works_in_the_background(client, model):
    only("claude", client)
    task, writing = "Write the file for me", Held(client.write(client.folder / "src/made.txt", "made\n"))
    steps = {
        "main": iter([call("Agent", description="Write", prompt=task, run_in_background=True)]),
        "subagent": iter([client.write(client.folder / "outside.txt", "x\n"), writing]),
    }
    model.agent.play(
        lambda request: next(steps["main" if "Goal: Make" in request.text else "subagent"], "Yes.")
    )
    client.order("Make the file\ncheck: test -e src/made.txt\nboundaries: src/")
    until(lambda: writing.reached and len(model.agent.requests) == 4, "the main agent to stop")
    client.order("status")
    client.shows("blocked by hook: ↻ active · Make the file · turn 1/20, working")
    assert len(model.agent.requests) == 4
    writing.release()

    client.shows("Goal done, proven · turn 1 of")
    assert not (client.folder / "outside.txt").exists()


def test_codex_takes_no_command_from_its_queue_and_a_pause_that_waited_costs_no_turn(client, model):
    only("codex", client)
    model.agent.play(client.write(client.folder / "made.txt", "made\n"), "Made it.")
    model.judge.play(verdict("continue"))
    client.order(f"Make the file\ncheck: {slow_check(client)}")
    until((client.folder.parent / "checking").exists, "the check")
    client.order("pause")
    client.shows(r"↳ \$goalward pause")
    (client.folder.parent / "go").touch()
    client.reaches(status="paused", phase=None)

    (thread,) = (mark.parent.name for mark in client.home.rglob("conversations/*/goal.json"))
    client.run("codex", "queue", "--thread", thread, "--message", "$goalward clear")
    client.shows("Only the user may")
    assert (client.status["status"], len(model.agent.requests)) == ("paused", 2)


def test_a_client_that_takes_one_prompt_sits_out_a_wait_and_ends_with_the_goal(client, model):
    model.agent.play("It is not time yet.", client.write(client.folder / "made.txt", "made\n"), "Made it.")
    model.judge.play(verdict("wait", wait_for_seconds=1), verdict("done"))
    ran = client.run(*client.one_prompt, f"{client.command} Make the file")

    assert (ran.returncode, client.status["status"], client.status["turns_used"]) == (0, "done", 2)


def test_doctor_sees_the_hooks_fire_until_the_plugin_is_removed(client, model):
    """The last in each session."""
    settings = client.home / ".codex" / "config.toml"
    trusted = settings.exists() and settings.read_text()
    client.set_config(auxiliary={"goal_judge": {"provider": "none"}})
    doctor = ("doctor", "--agent", f"plugin:{client.name}")
    client.goalward("install", client.name)
    assert "the plugin's hooks fire" in client.goalward(*doctor)
    assert trusted == (settings.exists() and settings.read_text()) and model.agent.requests == []

    for _ in range(2):
        client.goalward("install", client.name, "--remove")
    assert "goalward" not in client.run(client.name, "plugin", "list", "--json").stdout
    assert "hooks fire" not in client.goalward(*doctor)
