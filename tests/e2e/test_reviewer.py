"""Real opencode works and real Codex reviews, on the scripted model, which shows no accuracy."""

import os
import sys

import pytest

from goalward.processes.tree import marked, sweep
from tests.e2e.real_agents import CODEX, OPENCODE
from tests.e2e.test_acp_agents import Terminal
from tests.support.project import BROKEN, FIXED, TESTS
from tests.support.reviews import CLAIM, FILE, GOAL, HALF, PASSING, SIBLING, answer, objection
from tests.support.scripted_model import Held, Script, call, verdict
from tests.support.waiting import until
from tests.support.workspaces import commit, repository

CHECK = f"{sys.executable} -B -m unittest"
RUN = ("run", GOAL, "--check", CHECK, "--reviewer", "codex")


def install():
    OPENCODE.install()
    CODEX.install()


class BothAgents:
    name = OPENCODE.name

    def environment(self, home, model):
        env = OPENCODE.environment(home, model) | CODEX.environment(home, model)
        return env | {"PATH": f"{OPENCODE.install()}{os.pathsep}{env['PATH']}"}


@pytest.fixture
def reviewer(model):
    """Its script. Only Codex uses the Responses API."""
    script, route = Script("It has no script."), model.route
    model.route = lambda request: (
        script if request.path.endswith("/responses") and request.tools else route(request)
    )
    yield script
    script.release_all()


@pytest.fixture
def terminal(tmp_path, model):
    terminal = Terminal(tmp_path, BothAgents(), model)
    (terminal.folder / "calc.py").write_text(BROKEN)
    (terminal.folder / "test_calc.py").write_text(TESTS)
    commit(repository(terminal.folder))
    calc = terminal.folder / "calc.py"
    read = call("read", filePath=str(calc))
    model.agent.play(read, OPENCODE.write(calc, HALF), "Fixed.", OPENCODE.write(calc, FIXED), "Mended.")
    model.judge.play(verdict("done"))
    yield terminal
    for child in terminal.children:
        child.kill()
        child.wait()
        child.stdout.close()
    sweep(terminal.goalward("status")["id"] or "none")


def conversations(script):
    return sum(not any(role == "tool" for role, _ in each.messages) for each in script.requests)


def test_a_missed_sibling_is_sent_back_and_a_pause_in_mid_review_pays_once(terminal, model, reviewer):
    found = Held(answer(objection()))
    reviewer.play(CODEX.shell("cat calc.py"), CODEX.write(FILE, SIBLING), CODEX.shell(CHECK), found, answer())
    owner = terminal.start(*RUN)
    until(lambda: found.reached or owner.poll() is not None, "the review")
    assert "5 != -1" in reviewer.requests[-1].last("tool")
    assert "a + abs(b)" in reviewer.requests[1].last("tool")
    status = terminal.goalward("pause")
    assert (status["status"], status["phase"]) == ("paused", "reviewing")
    found.release()
    terminal.finish(owner, 3)
    assert not (terminal.folder / FILE).exists()

    status = terminal.goalward("resume")

    assert (status["status"], status["proof"], status["turn_number"]) == ("done", "proven", 2)
    assert all(part in model.agent.requests[-1].last("user") for part in (CLAIM, FILE, "5 != -1"))
    assert [(terminal.folder / name).read_text() for name in ("calc.py", FILE)] == [FIXED, SIBLING]
    assert conversations(reviewer) == 2 and "abs(b)" not in reviewer.requests[-1].text  # one for each fix
    assert not marked(status["id"])


def test_opencode_can_review_too(terminal, model):
    calc = terminal.folder / "calc.py"
    work = (call("read", filePath=str(calc)), OPENCODE.write(calc, FIXED), "Fixed.")
    model.agent.play(*work, OPENCODE.write(FILE, SIBLING), OPENCODE.shell(CHECK), answer(objection()))

    status = terminal.goalward(*RUN[:-1], "opencode")

    assert "Ran 3 tests" in model.agent.requests[-1].last("tool")
    assert (status["status"], status["objections"][0]["why"]) == (
        "done",
        "Its test passes, or no check runs it.",
    )
    assert not (terminal.folder / FILE).exists()


def test_an_objection_whose_test_passes_or_that_has_none_costs_no_turn(terminal, model, reviewer):
    calc = terminal.folder / "calc.py"
    reviewer.play(
        CODEX.write("test_ones.py", PASSING),
        CODEX.write(calc, "Spoiled.\n"),
        answer(objection("test_ones.py"), objection("", claim="It feels wrong.")),
    )

    status = terminal.goalward(*RUN)

    assert (status["status"], status["turn_number"], calc.read_text()) == ("done", 1, HALF)
    whys = [each["why"] for each in status["objections"]]
    assert whys == ["Its test passes, or no check runs it.", "It came with no test."]
    assert not (terminal.folder / "test_ones.py").exists()
    assert status["tokens_used"] > model.judge.output_tokens + model.agent.output_tokens
