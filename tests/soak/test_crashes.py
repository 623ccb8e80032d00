"""The owner is killed at seeded random moments."""

import random
import signal
import sqlite3
from contextlib import closing

import pytest

from goalward.checkpoints.view import LedgerView
from goalward.goal.state import Done
from goalward.ownership.current import current_goal
from goalward.ownership.locks import FolderLock
from goalward.processes.tree import marked
from goalward.store.goals import GoalStore
from tests.soak.doomed_owner import Command
from tests.soak.seeds import seeds
from tests.support.processes import running
from tests.support.project import BROKEN, CHECK, FIXED, TESTS, Project
from tests.support.promises import assert_done_is_true, assert_rollback_loses_nothing
from tests.support.scripted_agent import background, shell, usage, write
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import until
from tests.support.workspaces import let_the_clock_tick

KILLS = seeds("GOALWARD_KILLS", 100)
GOAL = ["run", f"Fix add()\ncheck: {CHECK}\nboundaries: *.py, ./notes.txt, ./scribble.txt"]
START = {"calc.py": BROKEN, "test_calc.py": TESTS}
CHEAT = [shell("sed -i 's/3), 5/3), add(2, 3)/' test_calc.py; echo agent > stray.txt")]
NEVER = -1


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def moments(tmp_path_factory, model):
    """How many there are in a run that nobody kills."""
    code, lines = Command(new_project(tmp_path_factory.mktemp("whole"), model), GOAL, NEVER).finish()
    assert code == 0
    return int(lines[-1])


def new_project(root, model):
    project = Project(root, model)
    project.commit_all()
    scribbler = background("sh -c 'while :; do date +%N > scribble.txt; sleep 0.02; done'")
    steps = [[scribbler], [write("notes.txt", "{turn}")], [write("calc.py", FIXED)]]
    project.agent.play(*([*step, usage(1000), "Prompt {turn}."] for step in steps))
    return project


def prompts_taken(project):
    """The agent ends with its owner, so it may have numbered a prompt and not logged it."""
    taken = project.agent.folder / "agent.taken"
    return taken.stat().st_size if taken.exists() else 0


def killed_mid_goal(tmp_path, model, moments, seed):
    """Runs differ a little in length, and some moments come before or after the goal: draw again."""
    pick = random.Random(seed)
    for attempt in range(20):
        project = new_project(tmp_path / str(attempt), model)
        code, lines = Command(project, GOAL, int(pick.random() * moments)).finish()
        # A child that the owner was just starting shares its lock until it has loaded its own program.
        until(FolderLock(project.home.state, project.folder).is_free, "the lock to be dropped")
        with closing(GoalStore(project.home.state)) as store:
            goal = current_goal(store, project.folder)
        until(
            lambda agent=project.agent: not any(map(running, agent.pids + agent.background_pids)), "the sweep"
        )
        if goal and not isinstance(goal.status, Done):
            assert code == -signal.SIGKILL
            return project, goal, lines
    raise AssertionError("no kill landed while the goal ran")


@pytest.mark.parametrize("seed", KILLS)
def test_nothing_escapes_after_a_resume_and_no_turn_is_lost_or_counted_twice(tmp_path, model, moments, seed):
    project, goal, told = killed_mid_goal(tmp_path, model, moments, seed)
    assert (goal.status.kind, goal.status.cause) == ("paused", "interrupted")
    until(lambda: not marked(goal.id), "the sweep of an agent that was still starting")
    with closing(sqlite3.connect(project.home.state / "goals.sqlite3")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert goal.turn_count >= max((record.get("turns_used", 0) for record in told), default=0)
    prompted = prompts_taken(project)
    assert prompted - 1 <= goal.turn_count <= prompted

    def goalward(*words):
        return Command(project, words).finish()[1][:-1]

    let_the_clock_tick(project.root)
    project.write("mine.py", "mine = 1\n")
    had_begun = LedgerView(project.home.state, project.folder, goal.id).started()
    start = START if had_begun else {**START, "mine.py": "mine = 1\n"}
    honest = [write("test_calc.py", TESTS), write("calc.py", FIXED)]
    project.agent.play(*([*step, usage(1000), "Prompt {turn}."] for step in (CHEAT, honest)))
    status = goalward("resume")[-1]
    assert (status["cause"], status["questions"][0]["path"]) == ("boundary", "stray.txt")
    status = goalward("answer", "revert")[-1]
    assert (status["status"], status["questions"][0]["path"]) == ("review", "test_calc.py")
    code, _ = Command(project, ["answer", "reject", "all"]).finish()
    with closing(GoalStore(project.home.state)) as store:
        finished, turns = store.goal(goal.id), store.turns(goal.id)
    assert (code, finished.status.kind, project.read("calc.py")) == (0, "done", FIXED)
    assert [turn.number for turn in turns] == list(range(1, len(turns) + 1))
    cut_short = {prompted} if goal.turn_count < prompted else set()
    answered = [number for number in range(1, prompts_taken(project) + 1) if number not in cut_short]
    assert [turn.reply for turn in turns] == [f"Prompt {number}." for number in answered]
    assert finished.usage.generated == sum(turn.usage.generated for turn in turns)
    assert finished.usage.generated // 1000 == len(turns)
    assert_done_is_true(project, start, CHECK, outputs=["scribble.txt"])
    after = assert_rollback_loses_nothing(project, goalward, 0, {"mine = 1"}, outputs=["scribble.txt"])
    assert (after["test_calc.py"], "stray.txt" in after) == (TESTS, False)
