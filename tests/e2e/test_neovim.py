import json
import subprocess
from pathlib import Path

from tests.e2e import toolchain
from tests.e2e.real_agents import OPENCODE
from tests.e2e.sandbox import clean_env
from tests.e2e.terminal_editors import (
    FIXED,
    HALF_FIXED,
    Terminal,
    configure,
    make_project,
    neovim,
    two_turn_goal,
)
from tests.support.scripted_agent import ScriptedAgent
from tests.support.scripted_model import verdict
from tests.support.waiting import until

DRIVER = Path(__file__).with_name("neovim_headless.lua")


def install():
    neovim()
    OPENCODE.install()
    toolchain.apt("tmux")


def test_opencode_takes_two_failing_tests_to_done_after_a_false_claim(tmp_path, model):
    folder = make_project(tmp_path / "project")
    env = OPENCODE.environment(tmp_path / "home", model)
    configure(env, model, OPENCODE.name)
    calc = folder / "calc.py"
    model.agent.play(
        *(OPENCODE.write(calc, HALF_FIXED), "I fixed add."),
        "Both tests pass now.",
        *(OPENCODE.write(calc, FIXED), "I fixed halve."),
    )
    model.judge.play(
        verdict("continue", "halve is still wrong."),
        verdict("done", "Both functions are right."),
    )
    record = tmp_path / "seen.json"
    init = Path(env["XDG_CONFIG_HOME"]) / "nvim" / "init.lua"
    goal = 'Make the tests pass --check "pytest -q"'
    command = [neovim(), "--headless", "-u", init, "-l", DRIVER, record, goal]
    subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, check=True)

    seen = json.loads(record.read_text(encoding="utf-8"))
    assert seen["answer"]["status"] == "active"
    assert calc.read_text() == FIXED
    assert "test_halve" in model.agent.requests[-1].last("user")

    assert len({report["token"] for report in seen["progress"]}) == 1
    progress = [report["value"]["message"] for report in seen["progress"]]
    for turn in (1, 2, 3):
        for phase in ("working", "checking", "judging")[: 2 if turn == 1 else 3]:  # turn 1 needs no judge
            assert any(f"{turn} of 20" in message and phase in message for message in progress), progress
    assert progress[-1] == "done, proven"

    assert any(each[:3] == ["test_calc.py", 9, "check"] for each in seen["diagnostics"])
    assert any("halve is still wrong." in each[3] for each in seen["diagnostics"])
    (left,) = seen["left"]
    assert left.startswith("Done, proven: ")
    assert "Both functions are right." in left
    assert "**Done** after 3 turns" in seen["page"]
    assert "### Turn 2: continue" in seen["page"]
    assert seen["status_line"] == "goal done, proven · turn 3/20"


def pick(terminal, title):
    terminal.enter(terminal.shows(rf"^(\d+): {title}")[1])


def test_a_lens_takes_a_goal_file_to_done(tmp_path, model):
    folder, agent, env = two_turn_goal(tmp_path, model)
    with Terminal(env, folder, neovim(), "-o", "GOAL.md", "test_calc.py") as terminal:
        terminal.shows(r"Run \| Draft contract")
        terminal.enter(":call append('$', 'constraints: add no files') | write")
        terminal.press("g", "r", "x")
        pick(terminal, "Run")
        until(agent.holding)
        terminal.shows(r"Pause \| Stop")
        terminal.shows(r"✗ failed with 1 failing test after turn 1.*\n.*check: pytest -q")
        terminal.shows(r"^E +assert halve\(8\) == 4", without=r"E +assert add")
        terminal.shows(r"GOAL\.md .* 2/20")

        terminal.enter(":vsplit | Goal show")
        terminal.shows(r"\*\*Active\*\* after 1 turn")
        agent.release()
        pick(terminal, "Allow once")
        terminal.shows(r"\*\*Done\*\* after 2 turns", without=r"\[\+\]")
        terminal.shows(r"✓ passed after turn 2.*\n.*check: pytest -q")
        terminal.shows(r"^ +assert halve\(8\) == 4", without=r"E +assert|Pause \| Stop")
    assert (folder / "calc.py").read_text() == FIXED
    assert "add no files" in agent.prompts[0]


def test_goal_and_goalfix_set_goals(tmp_path, model):
    folder = make_project(tmp_path / "project")
    agent = ScriptedAgent(tmp_path / "agent", "I need help.")
    model.judge.play(verdict("blocked", "Stuck."))
    env = clean_env(tmp_path / "home")
    configure(env, model, agent.command)

    with Terminal(env, folder, neovim()) as terminal:
        terminal.shows("NVIM")
        terminal.enter(":Goal clear the cache")
        terminal.shows(r"No Name.* goal blocked · turn 1/20")
        terminal.enter(":edit calc.py | call append('$', '# GOAL: add a docstring')")
        terminal.shows(r"Run as goal\n# GOAL")
        problem = "{lnum = 1, col = 4, message = 'wrong sign', source = 'lint'}"
        terminal.enter(f":lua vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0, {{{problem}}})")
        terminal.enter(":2 | GoalFix")
        pick(terminal, "Fix as a goal: wrong sign")
        until(lambda: len(agent.prompts) == 2)
    assert "clear the cache" in agent.prompts[0]
    assert "calc.py:2: wrong sign" in agent.prompts[1]
