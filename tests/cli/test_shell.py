"""`goalward` as a process: what it prints, and how it exits."""

import os
import pty
import shutil
import subprocess
import sys

import pytest

from goalward import __version__
from goalward.judge.trial_cases import CASES
from tests.support.plans import plan_of
from tests.support.project import CHECK, FIXED, TESTS, finish
from tests.support.scripted_agent import fail, shell, update, write
from tests.support.scripted_model import HttpError, verdict

STATUS_KEYS = {"id", "objective", "status", "cause", "reason", "contract", "checks", "subgoals", "paths"}
STATUS_KEYS |= {"questions", "turns_used", "max_turns", "tokens_used", "token_budget", "remaining_tokens"}
STATUS_KEYS |= {"time_used_seconds"}


def test_a_run_tells_each_turn_and_leaves_a_record(project):
    project.agent.play("All tests pass.", [write("calc.py", FIXED), "Fixed."])
    project.judge.play(verdict("continue", "Nothing changed."), verdict("done", "It adds."))
    run = project.shell("run", "Fix", "add()", "--check", CHECK, "--max-turns=5")
    assert (run.code, run.err) == (0, "")
    assert "↻ 1/5: Nothing changed.\n" in run.out
    assert "✓ 2/5: It adds.\n" in run.out
    assert "  failures: 1 → 1 → 0\n" in run.out
    assert project.shell("status").out.startswith("✓ done · Fix add() · turn 2/5")
    assert "It adds." in project.shell("show").out
    assert "+    return a + b\n" in project.shell("diff").out
    assert [record.get("type") for record in project.shell("history", "--json").records] == ["goal", None]
    assert "`goalward rollback undo` takes that back" in project.shell("rollback", "--before", "2").out


@pytest.mark.parametrize(
    ("answer", "edit", "code", "state"),
    [("continue", "a", 3, "paused"), ("blocked", "a", 4, "blocked"), ("done", "test_calc.py", 5, "review")],
)
def test_exit_codes_and_json_lines(project, answer, edit, code, state):
    project.agent.play(write(edit, TESTS.replace("5)", "-1)")))
    project.judge.play(verdict(answer))
    goal = "Fix add() --max-turns 1\nconstraints: keep its name"  # or a failing check spares the judge
    run = project.shell("run", goal, "--check", CHECK, "--json")
    assert (run.code, run.status["status"]) == (code, state)
    assert set(run.status) >= STATUS_KEYS
    assert [record["number"] for record in run.records if record.get("type") == "turn"] == [1]


def test_with_no_goal_the_status_object_has_the_same_keys(project):
    status = project.status()
    assert (status["status"], set(status) >= STATUS_KEYS) == ("none", True)


def test_a_dry_run_needs_no_agent_and_stores_nothing(project):
    project.configure(agent={"command": "no-such-agent"})
    file = project.folder / "GOAL.md"
    file.write_bytes(
        "\ufeff# Fix add --tokens 2k\r\n\r\n- **Check:** `make -n`\r\n- Scope: calc.py\r\n".encode()
    )
    read = project.shell("run", "--file", "GOAL.md", "--dry-run", "--json", "--check", "true").status
    assert (read["objective"], read["checks"]) == ("Fix add", ["make -n", "true"])
    assert (read["paths"], read["token_budget"], read["status"]) == (["calc.py"], 2000, "none")
    assert "make -k work" in project.shell("run", "--dry-run", "make", "-k", "work").out
    assert not list(project.home.state.glob("goals.*"))


def test_bad_input_gets_one_message_and_leaves_the_goal_alone(project):
    project.judge.play(verdict("blocked"))
    before = project.shell("run", "The standing goal", "--json").status
    project.write("huge.md", "x" * 70_000)
    (project.folder / "wide.md").write_text("Fix it", encoding="utf-16")

    def refused(fix, *words):
        run = project.shell(*words)
        assert (run.code, run.out, run.err.count("goalward: ")) == (2, "", 1), run.err
        assert fix in run.err

    refused("Say what to do", "run", "  ")
    refused("64 KB", "run", "--file", "huge.md")
    refused("UTF-8", "run", "--file", "wide.md")
    refused("missing.md", "run", "--file", "missing.md")
    refused("100k", "run", "Fix it", "--tokens", "lots")
    refused("--max-turns", "run", "Fix it --max-turn 3")
    refused("--file GOAL.md", "run", "GOAL.md")
    refused("outside", "run", "Fix it\nboundaries: ../elsewhere/")
    refused("no-such-agent", "run", "Fix it", "--agent", "no-such-agent")
    refused("Usage: clear", "clear", "the", "cache")
    refused("no open question", "answer", "yes")
    project.agent.behave(login_required=True)
    refused("log", "run", "Fix it")
    refused("log", "resume")
    project.configure(judge={"provider": "openai", "model": "m", "api_key_env": "UNSET_KEY"})
    refused("UNSET_KEY", "run", "Fix it")
    project.home.config_file.write_text("goals:\n  max_turn: 3\n")
    refused("max_turns", "run", "Fix it")
    project.home.config_file.write_text("goals: [\n")
    refused("config.yaml", "resume")
    assert project.status() == before
    assert project.shell("clear").code == 0


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["stauts"], 2, "status"),
        (["run", "Fix it", "--max-turn", "3"], 2, "--max-turns"),
        (["run", "--dryrun", "Fix it"], 2, "--dry-run"),
        (["run", "x", "-agent", "y"], 2, "Did you mean --agent"),
        (["run", "x", "--detatch"], 2, "--detatch is not a flag"),
        (["run", "x", "--modle=big one", "--", "y"], 2, "--modle is not a flag"),
        (["run", "Fix it", "-n", "3"], 2, "-n is not a flag"),
        (["run", "--dry-run", "Add a --quiet flag", "--", "and", "--loud"], 0, "a --quiet flag and --loud"),
        (["run", "--dry-run", "x", "--max-iterations", "3"], 0, "max turns    3"),
        (["draft", "--dry-run", "Fix it"], 2, "`run` and `plan` only"),
        (["run", "-h"], 0, "Usage"),
    ],
)
def test_a_slip_starts_nothing(project, words, code, said):
    run = project.shell(*words)
    assert (run.code, said in run.out + run.err, project.agent.pids) == (code, True, [])


@pytest.mark.parametrize("words", [["stauts"], ["run", "Fix it", "--approve", "most"], ["run", "--max-turn"]])
def test_bad_usage_ends_in_the_status_object_too(project, words):
    run = project.shell(*words, "--json")
    assert [record.get("type") for record in run.records] == ["error", None]
    assert (run.code, run.status["status"]) == (2, "none")


def test_a_run_names_the_unfinished_goal_that_it_replaces(project):
    project.judge.play(verdict("blocked"), verdict("done"))
    outputs = [project.shell("run", goal).out for goal in ("The first", "The second", "The third")]
    assert ["Replacing" in out for out in outputs] == [False, True, False]
    assert "“The first”" in outputs[1]


def test_a_goal_from_the_standard_input(project):
    goal = project.write("piped", "Почини\ncheck: true\n")
    with goal.open() as piped:
        status = project.shell("run", "--file", "-", "--json", stdin=piped).status
    assert (status["objective"], status["checks"], status["status"]) == ("Почини", ["true"], "done")
    assert project.shell("subgoal", "list").out == "No subgoals.\n"
    assert "not set from a file" in project.shell("apply").err


def test_a_state_folder_that_cannot_be_made_is_named(project):
    run = project.shell("pause", env=project.env | {"GOALWARD_HOME": str(project.folder / "calc.py")})
    assert (run.code, "calc.py" in run.err, "Traceback" in run.err) == (2, True, False)


def test_a_run_outlives_the_reader_of_its_output(project):
    owner = project.start("run", "Tidy up")
    owner.stdout.close()
    assert (owner.wait(), owner.stderr.read()) == (0, "")


def test_escapes_in_replies_reasons_and_names_are_shown_as_text(project):
    project.agent.play([write("\x1b[2Jname.txt", "\x1b[31m"), "\x1b]0;title\x07"])
    project.judge.play(verdict("blocked", "\x1b[2Jgone"))
    for words in (["run", "Tidy \x1b[1m up"], ["status"], ["history"], ["show"]):
        out = project.shell(*words).out
        assert ("\x1b" in out, "gone" in out) == (False, True)


def test_commands_find_an_unfinished_goal_from_a_subfolder(project):
    project.judge.play(verdict("blocked"))
    project.shell("run", "The outer goal")
    inner = project.write("deep/er/file.txt", "").parent
    assert project.shell("clear", "--json", cwd=inner).status["objective"] == "The outer goal"
    assert project.shell("status", "--json", cwd=inner).status["status"] == "none"


def test_the_demo_catches_a_fake_fix_a_false_claim_and_a_skipped_test(project):
    run = project.shell("demo", "--json")
    turns = [record for record in run.records if record.get("type") == "turn"]
    assert (run.code, [turn["outcome"] for turn in turns]) == (0, ["continue"] * 3 + ["done"])
    assert [turn["proof"] for turn in turns] == ["checked", None, "checked", "proven"]
    assert "1 new test passes on the old source too" in turns[0]["reason"]
    assert (turns[1]["checks"][0]["outcome"], turns[2]["findings"][0]["path"]) == ("failed", "test_slug.py")
    assert not list(project.home.state.glob("goals.*"))


def test_the_doctor_scores_the_judge_and_fails_one_that_always_says_done(project):
    run = project.shell("doctor", "--json")
    findings = {record["subject"]: record for record in run.records[:-1]}
    assert [finding["ok"] for finding in findings.values()] == [True, True, True, False]
    unfinished = sum(case.expected != "done" for case in CASES)
    assert (run.code, findings["Judge"]["false_dones"]) == (2, unfinished)

    project.judge.play(*(verdict(case.expected, wait_on_pid=4182) for case in CASES))
    assert project.shell("doctor").code == 0


def test_the_doctor_names_a_missing_login_and_a_wrong_key(project):
    project.agent.behave(login_required=True)
    project.judge.play(HttpError(401, "Bad key."))
    out = project.shell("doctor").out
    assert ("✗ Agent" in out, "✗ Judge" in out, "Bad key." in out) == (True, True, True)


def test_version_and_completion(project):
    assert project.shell("--version").out == f"goalward {__version__}\n"
    assert "_GOALWARD_COMPLETE" in project.shell("completion", "zsh").out
    typing = {"_GOALWARD_COMPLETE": "bash_complete", "COMP_WORDS": "goalward res", "COMP_CWORD": "1"}
    assert project.shell(env=project.env | typing).out == "plain,resume\n"


def test_status_imports_nothing_heavy(project):
    project.shell("run", "Tidy up")
    command = [sys.executable, "-X", "importtime", "-m", "goalward", "status"]
    run = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert ("done" in run.stdout, "sqlite3" in imported) == (True, True)
    assert not imported & {"httpx2", "mcp", "acp.connection", "pydantic", "pygls", "tree_sitter", "yaml"}
    assert not imported & {"goalward.goal.rules", "goalward.goal.syntax", "goalward.plans.file"}


def test_a_known_agent_is_found_on_the_path(project):
    launcher = project.root / "bin" / "opencode"
    launcher.parent.mkdir()
    launcher.write_text(f"#!/bin/sh\nexec {project.agent.command}\n")
    launcher.chmod(0o755)
    (launcher.parent / "git").symlink_to(shutil.which("git"))
    project.configure(agent={"command": None})
    run = project.shell("run", "Tidy up", "--json", env=project.env | {"PATH": str(launcher.parent)})
    assert (run.code, run.status["agent"]) == (0, "opencode acp")


def test_the_doctor_tries_a_real_turn_and_shows_its_progress_when_piped(project):
    project.agent.play(fail("401 Incorrect API key.\n    at Client.send (/opt/agent/rateLimiter.js:429:7)"))
    run = project.shell("doctor")
    (line,) = (line for line in run.out.splitlines() if "Agent:" in line)
    assert line.startswith("✗")
    assert "needs a login (401 Incorrect API key.). Run `scripted login`" in line
    assert run.err.splitlines()[:2] == ["Trying the agent...", f"Trying the judge: case 1 of {len(CASES)}..."]


def test_a_call_that_was_denied_or_failed_is_marked(project):
    def call(name, **fields):
        return update(sessionUpdate="tool_call", toolCallId=name, status="completed", **fields)

    project.agent.play(
        [
            shell("git push", ask=True),
            call("a", kind="execute", rawInput={"command": "make"}, rawOutput={"metadata": {"exit": 2}}),
            call("b", kind="execute", rawInput={"command": "true"}, rawOutput={"exit_code": 0}),
            call("c", kind="read", title="read", locations=[{"path": str(project.folder / "calc.py")}]),
        ]
    )
    calls = [line.strip() for line in project.shell("run", "Tidy up").out.splitlines() if line[2] in "·✗"]
    assert calls == [
        *("· git push", "✗ denied: git push"),
        *("· make", "✗ exit code 2: make"),
        *("· true", "· read calc.py"),
    ]


def test_help_groups_the_commands_with_the_everyday_ones_first(project):
    groups = project.shell("--help").out.split("Every day:\n")[1].split("\n\n")
    assert groups[0].split()[0] == "run" and len(groups) == 6 and "doctor" in groups[-1]


def test_diff_takes_a_tasks_id_and_stat(project):
    project.write("PLAN.md", plan_of("a", "b").replace("- [ ] ", "- [ ] T1 ", 1))
    project.agent.play(
        [write("a.txt", "é\n"), write("c d.bin", "\0"), "Done."], [write("b.txt", "b\n"), "Done."]
    )
    assert project.shell("plan", "PLAN.md").code == 0
    stat = project.shell("diff", "T1", "--stat").out
    assert "a.txt   |    1 +" in stat and "c d.bin" in stat and "b.txt" not in stat


def test_at_a_terminal_the_page_has_no_escapes(project):
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    project.shell("run", r"Make a*b [x] <y> work, as `\* in code` does", "--check", CHECK)
    assert r"a\*b" in project.shell("show").out
    screen, terminal = pty.openpty()
    finish(project.start("show", stdout=terminal))
    assert r"Make a*b [x] <y> work, as `\* in code` does" in os.read(screen, 4000).decode()
    os.close(screen)
    os.close(terminal)
