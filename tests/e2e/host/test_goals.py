"""A goal's life on the host, with the Copilot harness."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest

from goalward.processes.tree import identify
from tests.e2e.host.shell import standing, turns
from tests.e2e.vscode import code_server, copilot_service
from tests.e2e.vscode.pricing_project import CHECK, COUPON, FIXED, OBJECTIVE, ROUNDING, Copilot
from tests.support.processes import kill
from tests.support.project import finish
from tests.support.scripted_model import Held, HttpError, call, verdict
from tests.support.waiting import until
from tests.support.workspaces import commit, repository

install = code_server.install_host

RUN = ("run", "--agent", "vscode")
REFUSED = 2


def test_to_done_over_three_turns_with_a_false_claim(shell, user, model):
    claim = call("goalward_update_goal", status="complete", evidence="I ran nothing.")
    model.agent.play(
        *(Copilot.fix(ROUNDING), "Tax is rounded."),
        *(claim, "All tests pass."),
        *(call("goalward_get_goal"), Copilot.fix(COUPON), Copilot.shell(CHECK), "Both are fixed."),
    )
    model.judge.play(verdict("done"))
    ended = shell.run(*RUN, OBJECTIVE, "--check", CHECK)

    assert (ended.code, ended.status["status"], ended.status["agent"]) == (0, "done", "vscode")
    assert [turn["outcome"] for turn in turns(ended)] == ["continue", "continue", "done"]
    assert shell.project.source.read_text() == FIXED
    spent = model.agent.output_tokens + model.judge.output_tokens
    assert (ended.status["tokens_used"], ended.status["tokens_estimated"]) == (spent, False)
    assert "I ran nothing." in model.judge.requests[0].text
    assert "Ran 2 tests" in model.judge.requests[1].text.partition("own tool calls")[2]
    assert "-200 != 0" in model.agent.requests[4].last("user")
    assert OBJECTIVE in model.agent.requests[5].last("tool")
    assert "Ran 2 tests" in model.agent.requests[7].last("tool"), "a check needs no approval"

    chat = user.chat_in(shell.folder)
    assert chat.title == f"Goal: {OBJECTIVE}"
    first, second, third = chat.messages()
    assert first.startswith("Turn 1.") and OBJECTIVE in first
    assert second.startswith(f"Turn 2. The check `{CHECK}` fails") and third.startswith("Turn 3.")
    assert max(map(len, (first, second, third))) < 160


def test_the_agent_is_its_own_judge_in_a_chat_that_the_user_never_sees(shell, user, model):
    shell.configure(judge={})
    before = len(user.sessions())
    model.agent.play(Copilot.create("a.txt"), "It is there.")
    ended = shell.run(*RUN, "Make a.txt", "--model", "Other scripted")
    assert standing(ended) == ("done", None)
    assert "a.txt" in model.judge.requests[0].text
    assert {request.model for request in model.agent.requests} == {copilot_service.OTHER_MODEL}
    assert len(user.sessions()) == before + 1


@pytest.mark.parametrize("how", ["steering", "queued"])
def test_a_message_in_mid_goal_goes_first(shell, user, model, how):
    model.agent.play(working := Held("Finished, I think."), Copilot.create("french.txt"), "In French now.")
    owner = shell.start(*RUN, "Write notes")
    shell.reach(working)
    chat = user.chat_in(shell.folder)
    chat.type("Write them in French", how)
    working.release()

    ended = finish(owner)
    assert standing(ended) == ("done", None)
    assert chat.messages()[1:] == ["Write them in French"]
    assert (turns(ended)[-1]["origin"], turns(ended)[-1]["files"][0]["path"]) == ("user", "french.txt")
    assert ended.status["tokens_used"] == model.agent.output_tokens + model.judge.output_tokens


def test_a_message_overtakes_a_verdict_of_done(shell, user, model):
    model.judge.play(judging := Held(verdict("done")), verdict("done"))
    model.agent.play("Finished.", answering := Held(Copilot.create("more.txt")), "And that too.")
    owner = shell.start(*RUN, "Write notes")
    shell.reach(judging)
    user.chat_in(shell.folder).type("One more thing")
    shell.reach(answering)
    judging.release()
    answering.release()
    assert finish(owner).status["status"] == "done"
    assert "more.txt" in model.judge.requests[-1].text


def test_the_stop_button_and_stop_and_pause_typed_in_the_chat(shell, user, model):
    model.agent.play(first := Held("Too late."))
    owner = shell.start(*RUN, "Write notes")
    shell.reach(first)
    chat = user.chat_in(shell.folder)
    chat.press_stop()
    ended = finish(owner)
    assert (*standing(ended), ended.status["turns_used"]) == ("paused", "user", 0)

    model.agent.play(second := Held("Too late."))
    owner = shell.start("resume")
    shell.reach(second)
    shell.run("stop")
    assert standing(finish(owner)) == ("paused", "user")
    assert [turn["state"] for turn in chat.turns()] == ["cancelled", "cancelled"]

    model.agent.play(third := Held(Copilot.create("notes.txt")), "The notes are written.")
    owner = shell.start("resume")
    shell.reach(third)
    chat.type("/goalward pause", "queued")
    until(lambda: shell.run("status").status["status"] == "paused", "the pause")
    third.release()
    assert standing(finish(owner)) == ("paused", "user")
    assert (shell.folder / "notes.txt").exists() and not model.judge.requests
    assert "/goalward pause" not in chat.messages()


def test_a_command_is_denied_unless_it_is_allowed_and_a_subagents_too(shell, model):
    subagent = call("task", name="sub", description="Help", prompt="Do it", agent_type="general-purpose")
    model.agent.play(
        *(Copilot.shell("truncate -s0 denied"), Copilot.shell("mkdir allowed")),
        *(subagent, Copilot.shell("truncate -s0 by-subagent"), "I could not.", "I did what I could."),
    )
    ended = shell.run(*RUN, "Make folders", "--allow", "mkdir")
    assert standing(ended) == ("done", None)
    assert {file.name for file in shell.folder.iterdir()} == {"allowed", "pricing.py", "test_pricing.py"}
    assert "Refused: truncate -s0 denied" in model.judge.requests[0].text
    assert "Refused: truncate -s0 by-subagent" in model.judge.requests[0].text


def test_the_agent_cannot_change_its_goal_from_its_shell(shell, model):
    goalward = f"GOALWARD_HOME={shell.home} {sys.executable} -m goalward"
    shed = "env -u AI_AGENT -u COPILOT_AGENT_SESSION_ID"
    model.agent.play(Copilot.shell(f"{goalward} clear; {shed} {goalward} pause"), "I tried.")
    ended = shell.run(*RUN, "Stay on task", "--approve", "all")
    assert standing(ended) == ("done", None)
    assert model.agent.requests[1].last("tool").count("Only the user can change a goal") == 2


def test_a_detached_goal_edits_its_worktree_unasked(shell, host, user, model):
    """The host asks about every edit in a dot folder of its home, such as the usual state folder."""
    state = shell.home.rename(host.home / ".goalward")
    shell.env |= {"HOME": str(host.home), "GOALWARD_HOME": str(state)}
    commit(repository(shell.folder))
    model.agent.play(Copilot.fix(ROUNDING), Copilot.fix(COUPON), "Both are fixed.")
    started = shell.run(*RUN, OBJECTIVE, "--check", CHECK, "--worktree", "--detach").status
    until(lambda: (now := shell.run("status").status)["status"] != "active" or now["questions"])
    assert shell.run("status").status["status"] == "done"
    assert Path(started["folder"], "pricing.py").read_text() == FIXED != shell.project.source.read_text()


def test_a_model_error_and_a_rate_limit(shell, model):
    model.agent.play(HttpError(400, "The scripted model is out of order"))
    ended = shell.run(*RUN, "Write notes")
    assert (*standing(ended), ended.status["turns_used"]) == ("paused", "agent", 0)
    assert "out of order" in ended.status["reason"] and not model.judge.requests

    model.agent.play(HttpError(429, "Slow down", {"Retry-After": 7200}, "user_global_rate_limited"))
    owner = shell.start("resume")
    status = until(lambda: (now := shell.run("status").status)["status"] == "waiting" and now, "the wait")
    assert "rate limit" in status["reason"]
    model.agent.play("The notes are written.")
    shell.run("unwait")
    assert standing(finish(owner)) == ("done", None)


def test_a_new_chat_takes_over_with_a_handover_and_the_chosen_model(shell, model):
    model.agent.play("The coupon is the cause.", "So is the rounding. Go on?", "Both are known.")
    model.judge.play(verdict("continue"), verdict("blocked"), verdict("done"))
    other = copilot_service.MODEL  # the runtime would take the other
    assert shell.run(*RUN, "Find the causes", "--fresh-every", "1").status["status"] == "blocked"
    assert standing(shell.run("resume", "--fresh", "--model", other)) == ("done", None)

    _, second, third = model.agent.requests
    assert "The coupon is the cause." in second.last("user") and "So is the rounding." in third.last("user")
    assert not any(role == "assistant" for request in (second, third) for role, _ in request.messages)
    assert second.model != other == third.model


def test_a_wait_on_a_background_job(shell, user, model):
    script = "echo $$ > pid; until test -e go; do sleep 0.1; done; echo built\n"
    (shell.folder / "build.sh").write_text(script)

    def pid():
        return int(until(lambda: (file := shell.folder / "pid").exists() and file.read_text()))

    model.agent.play(
        Copilot.shell("sh build.sh", mode="async", detach=True),
        lambda _: call("goalward_watch_process", pid=pid()),
        "The build is running.",
        "The build is through.",
    )
    model.judge.play(lambda _: verdict("wait", "It is building.", wait_on_pid=pid()), verdict("done"))
    owner = shell.start(*RUN, "Build it", "--approve", "all")
    try:
        until(lambda: shell.run("status").status["status"] == "waiting", "the wait")
        assert "watch_id" in model.agent.requests[2].last("tool")
        assert "sh build.sh" in model.judge.requests[0].text
        assert len(model.agent.requests) == 3 and identify(pid())
    finally:
        (shell.folder / "go").touch()
    assert standing(finish(owner)) == ("done", None)
    user.chat_in(shell.folder).close()


def test_plan_mode_is_refused_and_autopilot_works(shell, user, model):
    model.judge.play(judging := Held(verdict("continue")), verdict("done"))
    owner = shell.start(*RUN, "Write notes")
    shell.reach(judging)
    chat = user.chat_in(shell.folder)
    chat.configure(mode="plan")
    judging.release()
    ended = finish(owner)
    assert standing(ended) == ("paused", "agent") and "Plan mode" in ended.status["reason"]

    chat.configure(mode="autopilot")
    model.agent.play(Copilot.create("notes.txt"), call("task_complete", summary="The notes are written."))
    assert standing(shell.run("resume")) == ("done", None)
    assert "The notes are written." in model.judge.requests[-1].text


def test_thirty_turns(shell, user, model):
    notes = itertools.count(1)
    model.agent.play(
        lambda got: "Noted." if got.messages[-1][0] == "tool" else Copilot.create(f"{next(notes)}.txt")
    )
    model.judge.play(*[verdict("continue", "More notes are needed.")] * 29, verdict("done"))
    ended = shell.run(*RUN, "Write notes", "--max-turns", "30")
    assert (ended.status["status"], ended.status["turns_used"]) == ("done", 30)
    assert [[file["path"] for file in turn["files"]] for turn in turns(ended)] == [
        [f"{n}.txt"] for n in range(1, 31)
    ]
    assert ended.status["tokens_used"] == model.agent.output_tokens + model.judge.output_tokens
    assert [text.split(".")[0] for text in user.chat_in(shell.folder).messages()] == [
        f"Turn {n}" for n in range(1, 31)
    ]


def test_a_host_that_cannot_be_joined_gives_one_message_and_leaves_the_goal(shell, host, model):
    model.judge.play(verdict("blocked", "It needs a person."))
    before = shell.run(*RUN, "Write notes").status
    ended = subprocess.Popen(["true"])
    ended.wait()
    newer = "import goalward.agents.ahp.connection as c; c.VERSIONS = ('7.0.0',); import goalward.__main__"

    def refusal(content, **options):
        host.publish(shell.user_data, content) if content else shell.entry.unlink()
        refused = [shell.run("resume", **options), shell.run(*RUN, "Another goal", **options)]
        assert [each.code for each in refused] == [REFUSED, REFUSED]
        assert shell.run("status").status == before
        (message,) = {
            line["text"] for each in refused for line in each.records if line.get("type") == "error"
        }
        assert "\n" not in message and "Traceback" not in refused[0].err
        return message

    assert "There is no entry in" in refusal(None)
    assert "is stale" in refusal(json.dumps(host.entry(pid=ended.pid)))
    assert "is malformed" in refusal('{"schemaVersion": 2, "pid')
    assert "refused the connection token" in refusal(json.dumps(host.entry(connectionToken="wrong")))
    assert "Goalward speaks 7.0.0" in refusal(json.dumps(host.entry()), program=(sys.executable, "-c", newer))

    shell.entry.unlink()
    shell.configure(host=f"unix:{host.socket}?tkn={host.entry()['connectionToken']}")
    model.judge.play(verdict("done"))
    assert standing(shell.run("resume")) == ("done", None)
    (finding,) = (
        each for each in shell.run("doctor", "--agent", "vscode").records if each.get("subject") == "Agent"
    )
    assert finding["ok"], finding


def test_a_restarted_host(shell, host, model):
    model.agent.play(Copilot.fix(ROUNDING), "I fixed the rounding.", lost := Held("Never heard."))
    owner = shell.start(*RUN, OBJECTIVE, "--check", CHECK)
    shell.reach(lost)
    model.agent.play(Copilot.fix(COUPON), "I fixed the coupon.")
    old = host.process()
    kill(*old.children(recursive=True), old)
    until(lambda: host.process().pid != old.pid, "a new host")
    window = host.signed_in_client()
    host.publish(shell.user_data)

    ended = finish(owner)
    window.close()
    assert (ended.status["status"], ended.status["turns_used"]) == ("done", 2)
    assert shell.project.source.read_text() == FIXED
    assert "I fixed the rounding." in model.agent.requests[-1].text, "it is the same chat"
