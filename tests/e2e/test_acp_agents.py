"""Real opencode, Codex, Claude, Qwen Code and Copilot CLI on the scripted model, through `goalward`."""

import json
import subprocess

import pytest

from goalward.processes.tree import marked, sweep
from tests.e2e.real_agents import CLAUDE, CODEX, COPILOT, OPENCODE, QWEN
from tests.support.scripted_model import Answer, Held, HttpError, call, verdict
from tests.support.waiting import until

AGENTS = [OPENCODE, CODEX, CLAUDE, QWEN, COPILOT]
each_agent = pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)


def install():
    for agent in AGENTS:
        agent.install()


class Terminal:
    """A user's shell in an empty project, with one agent installed."""

    def __init__(self, root, agent, model):
        self.folder = root / "project"
        self.folder.mkdir()
        self.children = []
        self._agent = agent
        self._home = root / "goalward"
        self._home.mkdir()
        self._env = {**agent.environment(root / "home", model), "GOALWARD_HOME": str(self._home)}
        self.use_judge({"provider": "custom", "model": "judge", "base_url": model.url})

    def use_judge(self, judge):
        config = {"goals": {"retry_delay": 0}, "agent": {"command": self._agent.name}}
        config["auxiliary"] = {"goal_judge": judge}
        (self._home / "config.yaml").write_text(json.dumps(config))

    def start(self, command, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        child = subprocess.Popen(
            ["goalward", command, "--json", *words], cwd=self.folder, env=self._env, **pipes
        )
        self.children.append(child)
        return child

    def finish(self, child, code=0):
        """The status object that the command ends with."""
        output, _ = child.communicate()
        assert child.returncode == code, output[-3000:]
        return json.loads(output.splitlines()[-1])

    def goalward(self, *words, code=0):
        return self.finish(self.start(*words), code)


@pytest.fixture
def terminal(tmp_path, agent, model):
    terminal = Terminal(tmp_path, agent, model)
    yield terminal
    for child in terminal.children:
        child.kill()
        child.wait()
        child.stdout.close()
    sweep(terminal.goalward("status")["id"] or "none")


@each_agent
def test_a_goal_survives_a_killed_owner_and_is_done_in_the_same_conversation(terminal, agent, model):
    turn_two = Held("Never heard.")
    model.agent.play(Answer("The greeting is in place.", output_tokens=90, reasoning_tokens=30), turn_two)
    model.judge.play(verdict("done"))
    owner = terminal.start("run", "Write greeting.txt", "--check", "grep hello greeting.txt")
    until(lambda: turn_two.reached or owner.poll() is not None, "turn 2")
    owner.kill()
    owner.wait()

    status = terminal.goalward("status")
    assert (status["status"], status["cause"], status["turns_used"]) == ("paused", "interrupted", 1)
    assert (status["tokens_used"], status["tokens_estimated"]) == (90 + model.judge.output_tokens, False)
    assert "No such file" in model.agent.requests[1].last("user")
    until(lambda: not marked(status["id"]), "the agent to end with its owner")

    model.agent.play(agent.write(terminal.folder / "greeting.txt", "hello\n"), "Now it is there.")
    status = terminal.goalward("resume")

    assert (status["status"], status["turns_used"]) == ("done", 1)
    assert (terminal.folder / "greeting.txt").read_text() == "hello\n"
    assert ("assistant", "The greeting is in place.") in model.agent.requests[-1].messages
    assert not marked(status["id"])
    spent = model.agent.output_tokens + model.judge.output_tokens
    if agent is OPENCODE:  # it reports the tokens of a turn's last model call, and the cost of all
        assert status["tokens_estimated"] and abs(status["tokens_used"] - spent) < 60
        assert status["cost"] == pytest.approx(model.agent.output_tokens / 1000)
    else:
        assert (status["tokens_used"], status["tokens_estimated"]) == (spent, False)


@pytest.mark.parametrize("agent", [OPENCODE, CODEX, QWEN], ids=lambda agent: agent.name)
def test_the_agent_is_its_own_judge_and_reaches_the_goal_tools_unasked(terminal, agent, model):
    terminal.use_judge({})
    asks_for_a_verdict = model.is_judge
    model.is_judge = lambda request: request.tools and asks_for_a_verdict(request)  # not the title's call
    model.agent.play(
        agent.goal_tool("get_goal"),
        agent.write(terminal.folder / "notes.md", "The notes.\n"),
        agent.goal_tool("update_goal", status="complete", evidence="notes.md has one line"),
        "Written.",
    )
    model.judge.play(agent.write(terminal.folder / "judge.txt", "x\n"), verdict("done", "The notes exist."))
    status = terminal.goalward("run", "Write notes.md", "--tokens", "7654")

    assert (status["status"], status["reason"], status["turns_used"]) == ("done", "The notes exist.", 1)
    assert "7654" in model.agent.requests[1].last("tool")
    case = model.judge.requests[-1]
    assert "notes.md has one line" in case.text and "+The notes." in case.text
    assert ("assistant", "Written.") not in case.messages
    assert len(model.judge.requests) == 2 and not (terminal.folder / "judge.txt").exists()


@pytest.mark.parametrize("agent", [OPENCODE, CODEX], ids=lambda agent: agent.name)
def test_the_judge_sees_how_a_command_ended_and_no_ignored_file(terminal, agent, model):
    for name, text in {
        ".gitignore": ".env",
        ".env": "TOKEN=hidden",
        "time.sh": "echo took 41 ms; exit 3",
    }.items():
        (terminal.folder / name).write_text(text + "\n")
    model.agent.play(agent.shell("sh time.sh"), agent.shell("cat .env"), "It is fast.")
    model.judge.play(verdict("done"))
    terminal.goalward("run", "Time it", "--approve", "all")

    assert "hidden" in model.agent.requests[-1].last("tool")
    (case,) = model.judge.requests
    assert "FAILED with exit code 3:\ntook 41 ms" in case.text and "hidden" not in case.text


@pytest.mark.parametrize("agent", [OPENCODE, QWEN], ids=lambda agent: agent.name)
def test_a_goal_waits_on_a_real_background_process_and_wakes_once(terminal, agent, model):
    """Qwen Code would also start a turn of its own when its job ends."""
    job = "echo $$ > job.pid; until test -e go; do sleep 0.1; done; echo built > result.txt\n"
    (terminal.folder / "job.sh").write_text(job)
    pid_file = terminal.folder / "job.pid"

    def pid():
        return int(until(lambda: pid_file.exists() and pid_file.read_text(), "the job"))

    model.agent.play(
        agent.background("sh job.sh"),
        lambda request: agent.goal_tool("watch_process", pid=pid()),
        "The build is running.",
        "The build has finished.",
    )
    model.judge.play(lambda request: verdict("wait", wait_on_pid=pid()), verdict("done"))
    owner = terminal.start("run", "Build it", "--check", "test -e result.txt", "--approve", "all")
    assert any(json.loads(line).get("status") == "waiting" for line in owner.stdout)

    assert "watch_id" in model.agent.requests[2].last("tool")
    assert "goalward.tools" not in model.judge.requests[0].text
    assert (len(model.agent.requests), len(model.judge.requests)) == (3, 1)
    (terminal.folder / "go").touch()
    status = terminal.finish(owner)

    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert (len(model.agent.requests), len(model.judge.requests)) == (4, 2)
    assert str(pid()) in model.agent.requests[3].last("user")


@pytest.mark.parametrize("agent", [CODEX], ids=["codex"])
@pytest.mark.parametrize(
    ("error", "reason", "tries"),
    [
        (HttpError(400, "This model is retired."), "This model is retired.", 3),
        (HttpError(429), "rate limited", 3),
        (HttpError(401), "codex login", 1),
    ],
    ids=["400", "429", "401"],
)
def test_provider_errors_end_in_a_pause(terminal, model, error, reason, tries):
    model.agent.play(error)
    status = terminal.goalward("run", "Write notes.md", code=3)

    assert (status["status"], status["cause"], status["turns_used"]) == ("paused", "agent", 0)
    assert reason in status["reason"]
    assert (len(model.agent.requests), model.judge.requests) == (tries, [])


@pytest.mark.parametrize("agent", [OPENCODE], ids=["opencode"])
class TestOpencode:
    def test_a_goal_that_starts_with_a_slash_reaches_the_model(self, terminal, model):
        model.agent.play("It needs a database password.")
        model.judge.play(verdict("blocked", "A password is needed."))
        status = terminal.goalward("run", "/api/login returns 500", code=4)

        assert (status["status"], status["turns_used"]) == ("blocked", 1)
        assert "/api/login returns 500" in model.agent.requests[0].last("user")

    def test_an_edit_outside_the_boundaries_is_denied_and_a_shell_write_reverted(
        self, terminal, agent, model
    ):
        (terminal.folder / "src").mkdir()
        settings = terminal.folder / "settings.ini"
        settings.write_bytes(b"debug = no\r\n")
        model.agent.play(
            agent.write(settings, "edited\n"),  # a refusal ends opencode's turn
            agent.write(terminal.folder / "src" / "app.py", "print(1)\n"),
            agent.shell("echo overwritten > settings.ini"),
            "Changed both.",
        )
        seen_by_judge = []
        model.judge.play(lambda request: seen_by_judge.append(settings.read_bytes()) or verdict("continue"))
        status = terminal.goalward("run", "Write the app\nboundaries: src", "--approve", "all", code=3)

        assert seen_by_judge == [b"debug = no\r\n"]
        assert "settings.ini was denied" in model.agent.requests[1].last("user")
        assert (status["cause"], status["turns_used"]) == ("boundary", 2)
        assert settings.read_text() == "overwritten\n"

        model.judge.play(verdict("done"))
        terminal.goalward("answer", "revert", status["questions"][0]["id"])
        assert settings.read_bytes() == b"debug = no\r\n"
        assert (terminal.folder / "src" / "app.py").exists()

    def test_a_usage_limit_a_full_context_and_a_limited_judge_need_nobody(self, terminal, agent, model):
        """opencode would retry the limit in silence, and meets the overflow again when it compacts."""
        (terminal.folder / "test_a.py").write_text("def test_a():\n    import made\n")
        limit = HttpError(429, "You've hit your session limit.", {"retry-after": 18000})
        full = HttpError(400, "prompt is too long: 250000 tokens > 200000 maximum")
        fix = iter([agent.write(terminal.folder / "made.py", "\n"), "Made it."])
        model.agent.play(
            "A module is missing.",
            limit,
            lambda request: next(fix) if "This is a new conversation" in request.text else full,
        )
        model.side.play(lambda request: full if request.model == "agent" else "A title")
        model.judge.play(verdict("continue"), HttpError(429, headers={"Retry-After": 1}), verdict("done"))
        owner = terminal.start("run", "Make the tests pass", "--check", "pytest -q")
        records = list(map(json.loads, owner.stdout))

        assert (owner.wait(), records[-1]["status"], records[-1]["turns_used"]) == (0, "done", 2)
        waits = {each["reason"].split()[1] for each in records if each.get("status") == "waiting"}
        assert waits == {"agent", "judge"}
        last = model.agent.requests[-1]
        assert "A module is missing." in last.last("user") and "1 failing test" in last.last("user")
        assert ("assistant", "A module is missing.") not in last.messages

    def test_at_a_limit_the_fallback_takes_over_on_its_own_model(self, terminal, agent, model):
        limit = HttpError(429, "You've hit your session limit. Try again in 5 hours.", {"retry-after": 18000})
        first = iter(["A file is missing.", agent.write(terminal.folder / "half.txt", "half\n")])
        model.side.play(lambda request: next(first, limit) if request.tools else "A title")
        model.agent.play(agent.write(terminal.folder / "made.txt", "made\n"), "Made it.")
        model.judge.play(verdict("continue"), verdict("done"))
        flags = ("--check", "cat made.txt", "--model", "side", "--fallback", "opencode")
        status = terminal.goalward("run", "Make the file", *flags)

        assert [(each["name"], each["state"]) for each in status["agents"]] == [
            ("opencode (side)", "limited"),
            ("opencode", "working"),
        ]
        hand_over = model.agent.requests[0].last("user")
        assert "A file is missing." in hand_over and "half.txt" in hand_over

    def test_a_far_reset_is_waited_for_until_another_model_is_chosen(self, terminal, agent, model):
        limit = HttpError(429, "You've hit your session limit. Try again in 5 hours.", {"retry-after": 18000})
        model.agent.play(limit)
        model.judge.play(verdict("done"))
        owner = terminal.start("run", "Tidy up")
        waiting = next(each for each in map(json.loads, owner.stdout) if each.get("status") == "waiting")

        assert "session limit" in waiting["reason"] and len(model.agent.requests) == 1
        terminal.goalward("resume", "--model", "side")
        assert terminal.finish(owner)["status"] == "done"
        assert model.side.requests[-1].tools and len(model.agent.requests) == 1

    def test_reading_and_testing_need_nobody(self, terminal, agent, model):
        (terminal.folder / "sub").mkdir()
        (terminal.folder / "sub" / "test_a.py").write_text("def test_a():\n    import made\n")
        model.agent.play(
            agent.shell("git status; ls sub && cat sub/*.py | head -5"),
            call(
                "bash",
                command="pytest -x 2>&1 | tail",
                workdir=str(terminal.folder / "sub"),
                description="Test",
            ),
            agent.write(terminal.folder / "sub" / "made.py", "\n"),
            "Made it.",
        )
        model.judge.play(verdict("done"))
        status = terminal.goalward("run", "Make the tests pass", "--check", "pytest -q")

        assert (status["status"], status["turns_used"]) == ("done", 1)
        assert "import made" in model.agent.requests[1].last("tool")
        assert "1 failed" in model.agent.requests[2].last("tool")

    def test_its_own_denials_stand_and_its_allowances_are_asked_about(self, terminal, agent, model):
        rules = {"bash": {"rm *": "deny", "truncate *": "allow"}}
        (terminal.folder / "opencode.json").write_text(json.dumps({"permission": rules}))
        (terminal.folder / "kept.txt").touch()
        model.agent.play(agent.shell("rm kept.txt"), agent.shell("truncate -s0 new.txt"))
        model.judge.play(verdict("continue"))
        status = terminal.goalward("run", "Tidy up", "--allow", "rm", code=4)

        assert "truncate -s0 new.txt" in status["reason"]
        assert (terminal.folder / "kept.txt").exists() and not (terminal.folder / "new.txt").exists()
        assert "task" not in model.agent.requests[0].tools
