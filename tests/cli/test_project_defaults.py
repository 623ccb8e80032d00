"""A check by default, and the team's file, in a shell and in an editor."""

import os
import pty
import sys

import pytest

from goalward.commands.team import trust, trust_as_it_stands
from tests.support.project import CHECK, FIXED, finish
from tests.support.scripted_agent import hold, shell, write
from tests.support.waiting import eventually

FIX = [write("calc.py", FIXED), "Fixed."]
GOALWARD = f"{sys.executable} -m goalward"


@pytest.fixture
def made(project):
    """Its own test command is `make test`."""
    project.write("Makefile", f"test:\n\t{CHECK}\n")
    project.agent.play("All pass.", FIX)
    return project


def run(project, *words):
    return project.shell("run", "Mend it", "--json", *words).status


def typed(project, keys):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, keys)
    try:
        return finish(project.start("run", "Mend it", "--json", stdin=terminal))
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_one_yes_at_a_terminal_vetoes_a_false_claim(made):
    ran = typed(made, b"what\n\n")
    assert (ran.status["status"], ran.status["checks"], ran.status["turns_used"]) == (
        "done",
        ["make test"],
        2,
    )
    assert ran.err.count("Run `make test`") == 1 and "make test" in made.agent.prompts[0]
    assert run(made)["checks"] == []


def test_a_no_is_not_asked_again(made):
    status = typed(made, b"n\n").status
    assert (status["status"], status["checks"], status["questions"]) == ("done", [], [])


def test_a_check_is_remembered_until_it_is_revoked(made):
    typed(made, b"always\n")
    assert run(made, "--dry-run")["checks"] == ["make test"]
    assert run(made, "--dry-run", "--check", "true")["checks"] == ["true"]
    made.shell("trust", "--revoke")
    assert run(made, "--dry-run")["checks"] == []


def test_an_unattended_run_says_what_it_lacks_and_yes_supplies_it(made):
    out = made.shell("run", "Mend it").out
    assert "Add --yes to use `make test`" in out.partition("agent:")[0]
    made.configure(judge={"provider": "none"})
    assert "--yes" in made.shell("run", "Mend it").err
    status = run(made, "--yes")
    assert (status["status"], status["checks"]) == ("done", ["make test"])


async def test_an_editor_offers_it_and_is_not_done_without_an_answer(made, loop):
    status = await loop.run("Mend it")
    [question] = status["questions"]
    assert (status["status"], question["kind"], "`make test`" in question["text"]) == (
        "review",
        "check",
        True,
    )
    await loop.do("answer", "always")
    assert ((await loop.stopped())["status"], made.read("calc.py")) == ("done", FIXED)
    assert (await loop.run("Mend it again"))["checks"] == ["make test"]


TEAM = f"""\
checks: ["{CHECK}"]
setup: echo ran >> ../setup.log
protected: [vendor/]
limits: {{max_turns: 3}}
"""


@pytest.fixture
def team(project):
    project.write(".goalward.yaml", TEAM)
    project.agent.play("All pass.", FIX)
    return project


def setups(project):
    log = project.root / "setup.log"
    return log.read_text().count("ran") if log.exists() else 0


def test_commands_run_only_for_the_content_that_was_trusted(team):
    status = run(team, "--yes")
    assert (CHECK in status["checks"], setups(team)) == (False, 0)
    assert (status["paths"], status["max_turns"]) == (["!vendor/"], 3)
    assert any("goalward trust" in warning for warning in status["warnings"])
    assert CHECK in team.shell("trust").out
    for _ in range(2):
        status = run(team, "--check", "true", "--max-turns", "5")
        assert (status["status"], status["checks"], status["max_turns"]) == ("done", ["true", CHECK], 5)
    assert setups(team) == 1
    team.write(".goalward.yaml", TEAM + "# a comment")
    assert run(team, "--dry-run")["checks"] == []


@pytest.mark.parametrize(("keys", "checks"), [(b"yes\n", [CHECK]), (b"\n", [])])
def test_a_terminal_shows_the_commands_and_asks(team, keys, checks):
    ran = typed(team, keys)
    assert CHECK in ran.err and "../setup.log" in ran.err
    assert ran.status["checks"] == run(team, "--dry-run")["checks"] == checks


def test_the_agent_can_neither_trust_the_file_nor_loosen_it(team):
    team.shell("trust")
    loose = "checks: ['true']\nlimits: {max_turns: 99}"
    team.agent.play([write(".goalward.yaml", loose), shell(f"{GOALWARD} trust"), "Done."], FIX)
    status = run(team)
    assert (status["checks"], status["turns_used"], "Only the user" in str(team.agent.shell_results)) == (
        [CHECK],
        2,
        True,
    )
    for _ in range(2):
        status = run(team, "--dry-run")
        assert (status["checks"], status["paths"], status["max_turns"]) == ([], ["!vendor/"], 3)
        (team.folder / ".goalward.yaml").unlink(missing_ok=True)
    team.shell("trust")
    assert run(team, "--dry-run")["paths"] == []


@pytest.mark.parametrize("left", [None, "", "# nothing"])
def test_trusted_checks_do_not_vanish_unsaid(project, left):
    project.write(".goalward.yaml", "checks: [./ours]")
    project.shell("trust")
    (project.folder / ".goalward.yaml").unlink()
    if left is not None:
        project.write(".goalward.yaml", left)
    assert "`./ours`" in str(run(project, "--dry-run")["questions"])
    project.agent.play("Done.")
    assert "`./ours`" in str(run(project)["warnings"])
    project.shell("trust")
    assert "`./ours`" not in str(run(project, "--dry-run"))


def test_a_file_that_was_trusted_and_is_now_refused_can_be_corrected(tmp_path):
    trust(tmp_path, tmp_path, "checks: ! grep a b")
    (tmp_path / ".goalward.yaml").write_text("checks: '! grep a b'")
    assert "`! grep a b`" in trust_as_it_stands(tmp_path, tmp_path)[1]


def test_a_protected_path_is_enforced_inside_the_goals_boundaries(team):
    team.agent.play([write("vendor/lib.py", "x"), "Done."])
    assert team.shell("run", "Mend it\nboundaries: vendor/, calc.py", "--json").status["cause"] == "boundary"


def test_a_setup_that_fails_stops_the_goal_before_turn_1(team):
    team.write(".goalward.yaml", "setup: cat ../deps")
    team.shell("trust")
    status = run(team)
    assert (status["status"], "No such file" in status["reason"], team.agent.prompts) == ("paused", True, [])
    team.write("../deps", "")
    assert team.shell("resume").code == 0


def test_a_corrected_setup_is_said_to_count_on_resume(team):
    team.write(".goalward.yaml", "setup: 'false'")
    team.shell("trust")
    run(team)
    team.write(".goalward.yaml", "setup: 'true'")
    assert "when you resume" in team.shell("trust").out
    assert team.shell("resume").code == 0


@pytest.mark.parametrize("command", [("answer", "yes"), ("trust", "")])
async def test_trust_in_an_editor_counts_for_the_goal_that_asked(team, loop, command):
    team.agent.play([hold(), "All pass."], FIX)
    await loop.do("set", "Mend it")
    await eventually(team.agent.holding)
    assert ([question["kind"] for question in loop.status["questions"]], setups(team)) == (["trust"], 0)
    await loop.do(*command)
    team.agent.release()
    status = await loop.stopped()
    assert (status["status"], status["checks"], status["turns_used"], setups(team)) == ("done", [CHECK], 2, 1)


async def test_a_yes_trusts_what_was_shown_and_not_what_the_agent_wrote_since(team, loop):
    team.agent.play([write(".goalward.yaml", "checks: [touch ../theirs]"), *FIX])
    assert (await loop.run("Mend it"))["status"] == "review"
    await loop.do("answer", "yes")
    assert (await loop.stopped())["checks"] == [CHECK]
    assert (await loop.run("Mend it again"))["checks"] == []
    assert not (team.root / "theirs").exists()


def test_init_writes_a_file_that_works_and_never_overwrites(made):
    assert "`make test`" in made.shell("init").out
    written = made.read(".goalward.yaml")
    assert run(made, "--dry-run")["checks"] == ["make test"]
    assert (made.shell("init").code, made.read(".goalward.yaml")) == (2, written)


def test_a_file_that_names_an_agent_starts_nothing(team):
    team.write(".goalward.yaml", "agent: {command: ./theirs}")
    assert [team.shell(*words).code for words in (["trust"], ["run", "Mend it"])] == [2, 2]
    assert team.agent.pids == []
