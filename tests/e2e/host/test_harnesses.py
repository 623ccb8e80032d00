"""The same goals on each of the host's harnesses, with default approvals and nobody to ask."""

import os

import pytest

from tests.e2e.host.shell import standing, turns
from tests.e2e.vscode import code_server, copilot_service, releases
from tests.e2e.vscode.pricing_project import CHECK, COUPON, FIXED, OBJECTIVE, ROUNDING, Copilot
from tests.support.project import finish
from tests.support.scripted_model import Answer, Call, Held, call, verdict
from tests.support.waiting import until

install = code_server.install_host
pytestmark = pytest.mark.skipif(code_server.VERSION != releases.CURRENT, reason="it needs the current host")

CHOICE = {"header": "Port", "options": [{"label": port, "description": port} for port in ("80", "8080")]}


@pytest.fixture(scope="module")
def other_harnesses():
    return True


class CopilotHarness:
    options = ("--agent", "vscode", "--model", copilot_service.MODEL)
    mode_key = "mode"

    def fix(self, project, bug):
        return [Copilot.fix(bug)]

    def shell(self, command):
        return Copilot.shell(command)

    def background(self, command):
        return Copilot.shell(command, mode="async", detach=True)

    def ask(self, question):
        return Copilot.ask(question)


class ClaudeHarness:
    options = ("--agent", "vscode:claude")
    mode_key = "permissionMode"

    def fix(self, project, bug):
        path = str(project.source)
        return [
            call("Read", file_path=path),
            call("Edit", file_path=path, old_string=bug[0], new_string=bug[1]),
        ]

    def shell(self, command):
        return call("Bash", command=command, description="Run it")

    def background(self, command):
        return call("Bash", command=command, run_in_background=True)

    def ask(self, question):
        return call("AskUserQuestion", questions=[{"question": question, "multiSelect": False, **CHOICE}])


class CodexHarness:
    options = ("--agent", "vscode:codex")
    mode_key = "mode"

    def fix(self, project, bug):
        patch = Copilot.fix(bug).calls[0].arguments["input"]
        return [call("exec_command", cmd=f"apply_patch <<'PATCH'\n{patch}PATCH")]

    def shell(self, command, **more):
        """Outside its sandbox, which is when Codex asks."""
        asking = {"sandbox_permissions": "require_escalated", "justification": "To run it."}
        return call("exec_command", cmd=command, **asking, **more)

    def background(self, command):
        return call("exec_command", cmd=command, yield_time_ms=250)

    def ask(self, question):
        return call("request_user_input", questions=[{"id": "port", "question": question, **CHOICE}])


NOT_AS_ROOT = pytest.mark.skipif(os.geteuid() == 0, reason="the Claude harness refuses to run as root")
every_harness = pytest.mark.parametrize(
    "harness",
    [
        pytest.param(CopilotHarness(), id="copilot"),
        pytest.param(ClaudeHarness(), id="claude", marks=NOT_AS_ROOT),
        pytest.param(CodexHarness(), id="codex"),
    ],
)


def goal_tool(name, **arguments):
    def step(request):
        (offered,) = (tool for tool in request.tools if tool.endswith(f"goalward_{name}"))
        return Answer(calls=(Call(offered, arguments, request.tools[offered]),))

    return step


@every_harness
def test_a_false_claim_and_then_done_and_proven(shell, user, model, harness):
    claim = goal_tool("update_goal", status="complete", evidence="I ran nothing.")
    steps = [
        *(*harness.fix(shell.project, ROUNDING), claim, "All tests pass."),
        *(*harness.fix(shell.project, COUPON), harness.shell(CHECK), "Both are fixed."),
    ]
    model.agent.play(*steps)
    ended = shell.run("run", *harness.options, OBJECTIVE, "--check", CHECK)

    assert (ended.code, ended.status["status"], ended.status["proof"]) == (0, "done", "proven")
    assert [turn["outcome"] for turn in turns(ended)] == ["continue", "done"]
    (case,) = model.judge.requests  # the failing check decides turn 1
    assert "Ran 2 tests" in case.text.partition("own tool calls")[2]
    assert "Ran 2 tests" in model.agent.requests[-1].last("tool"), "the check needs no approval"
    assert shell.project.source.read_text() == FIXED
    assert [[(file["path"], file["author"]) for file in turn["files"]] for turn in turns(ended)] == [
        [("pricing.py", "agent")]
    ] * 2
    assert "Refused" not in model.judge.requests[-1].text

    (note,) = until(user.chat_in(shell.folder).notes, "the outcome in the chat")
    assert "done, proven" in note.lower()
    assert len(model.agent.requests) == len(steps), "the note costs no model call"
    spent = model.agent.output_tokens + model.judge.output_tokens
    assert (ended.status["tokens_used"], ended.status["tokens_estimated"]) == (spent, False)


@every_harness
def test_a_background_job_is_seen_and_plan_mode_is_refused(shell, user, model, harness):
    (shell.folder / "build.sh").write_text("until test -e go; do sleep 0.1; done\n")
    model.agent.play(harness.background("sh build.sh"), "The build is running.")
    model.judge.play(judging := Held(verdict("continue")))
    owner = shell.start("run", *harness.options, "Build it", "--allow", "sh")
    try:
        shell.reach(judging)
        chat = user.chat_in(shell.folder)
        chat.configure(**{harness.mode_key: "plan"})
        judging.release()
        until(lambda: owner.poll() is not None, "the goal to stop")
        chat.close()
    finally:
        (shell.folder / "go").touch()
    status = shell.run("status").status
    assert status["status"] == "paused" and "Plan mode" in status["reason"]
    jobs = model.judge.requests[0].text.partition("background processes")[2]
    assert "command: sh build.sh\n" in jobs and "bwrap" not in jobs


@every_harness
def test_the_agents_question_is_the_reason(shell, user, model, harness):
    model.agent.play(harness.ask("Which port?"), "Port 80, then.")
    owner = shell.start("run", *harness.options, "Serve it")
    until(lambda: model.agent.requests, "the turn")
    until(lambda: shell.run("status").status["reason"] == "The agent asks: Which port?", "the question")
    chat = user.chat_in(shell.folder)
    (asked,) = (part["request"] for part in chat.state["activeTurn"]["responseParts"] if "request" in part)
    answer = {"state": "submitted", "value": {"kind": "text", "value": "Port eighty"}}
    answers = {question["id"]: answer for question in asked["questions"]}
    chat.act("chat/inputCompleted", requestId=asked["id"], response="accept", answers=answers)

    assert standing(finish(owner)) == ("done", None)
    assert "Port eighty" in model.agent.requests[-1].last("tool")
    assert '"Which port?"' not in model.judge.requests[0].text, "the call is not shown as JSON"


@every_harness
def test_a_command_that_nobody_allowed_is_denied(shell, model, harness):
    model.agent.play(harness.shell("truncate -s0 denied"), "I could not.")
    shell.run("run", *harness.options, "Make a file")
    assert "Refused: truncate -s0 denied" in model.judge.requests[0].text
    assert not (shell.folder / "denied").exists()


def test_codex_is_not_let_to_read_from_a_folder_outside(shell, model, tmp_path):
    (tmp_path / "note.txt").write_text("It is private.")
    (shell.folder / "note.txt").write_text("It is the project's.")
    codex = CodexHarness()
    model.agent.play(codex.shell("cat note.txt", workdir=str(tmp_path)), codex.shell("cat note.txt"), "Read.")
    assert standing(shell.run("run", *codex.options, "Read the note")) == ("done", None)
    assert f"Refused: cd {tmp_path} && cat note.txt" in model.judge.requests[0].text
    assert "It is the project's." in (told := model.agent.requests[-1].text) and "It is private." not in told
