from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.e2e.terminal_editors import (
    FIXED,
    Terminal,
    configure,
    helix,
    make_project,
    two_turn_goal,
)
from tests.support.scripted_agent import ScriptedAgent, write
from tests.support.scripted_model import verdict
from tests.support.waiting import until


def install():
    helix()
    toolchain.apt("tmux")


def wait_for_goalward(terminal):
    """Helix does not show when a server has started."""

    def answers():
        terminal.enter(":lsp-workspace-command goalward.status")
        return terminal.shows(r"(No goal is set)|not supported|No configured")[1]

    until(answers, "the server")


def test_a_code_action_takes_a_goal_file_to_done(tmp_path, model):
    folder, agent, env = two_turn_goal(tmp_path, model)
    with Terminal(env, folder, helix(), "GOAL.md") as terminal:
        terminal.shows("Make the calculator correct")
        wait_for_goalward(terminal)
        terminal.press("Space", "a")
        terminal.shows(r"Run.*\n.*Draft contract")
        terminal.press("Enter")
        until(agent.holding)
        terminal.shows("turn 2 of 20, working")
        terminal.enter(":open test_calc.py")
        terminal.shows(r"^● +9 +assert halve", without=r"● +5 +assert add")

        terminal.enter(":vsplit")
        terminal.enter(":lsp-workspace-command goalward.show")
        terminal.shows(r"\*\*Active\*\* after 1 turn")
        agent.release()
        terminal.shows(r"^The agent asks to run `sh -c true`")
        terminal.shows(r"● +\d+ +- `q1`")
        terminal.press("Space", "a")
        terminal.shows("Allow once")
        terminal.press("Enter")
        terminal.shows(r"\*\*Done\*\* after 2 turns")
        terminal.shows(r"^ +9 +assert halve")
        terminal.shows("^Goal done, proven: Make the calculator correct")

        terminal.enter(':lsp-workspace-command goalward.goal "stauts"')
        terminal.shows("Did you mean")
    assert (folder / "calc.py").read_text() == FIXED


def test_a_diagnostic_from_ruff_becomes_a_goal(tmp_path, model):
    folder = make_project(tmp_path / "project")
    (folder / "report.py").write_text("print(totl)\n")
    agent = ScriptedAgent(tmp_path / "agent", [write("report.py", "total = 0\n"), "Fixed."])
    model.judge.play(verdict("done"))
    env = clean_env(tmp_path / "home")
    configure(env, model, agent.command)

    with Terminal(env, folder, helix(), "report.py") as terminal:
        terminal.shows(r"^● +1 +print")
        wait_for_goalward(terminal)
        terminal.press("x", "Space", "a")
        terminal.shows("Fix as a goal: Undefined name")
        terminal.press("Up", "Enter")
        terminal.shows("^Goal done")
    assert "F821 problem at report.py:1: Undefined name `totl`" in agent.prompts[0]
