"""The owner is killed at 100 seeded random moments."""

import json
import multiprocessing
import random
import signal
import sqlite3
from contextlib import closing

import pytest

from goalward.goal.state import Done
from goalward.ownership.current import current_goal
from goalward.processes.tree import marked
from goalward.store.goals import GoalStore
from tests.soak import doomed_owner
from tests.support.project import CHECK, FIXED, Project, running
from tests.support.scripted_agent import background, usage, write
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import until

KILLS = 100
GOAL = ["run", f"Fix add()\ncheck: {CHECK}", "--json"]
NEVER = -1

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(doomed_owner.PRELOADED)


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def moments(tmp_path_factory, model):
    """How many there are in a run that nobody kills."""
    code, lines = goalward(new_project(tmp_path_factory.mktemp("whole"), model), GOAL, NEVER)
    assert code == 0
    return int(lines[-1])


def new_project(root, model):
    project = Project(root, model)
    project.commit_all()
    scribbler = background("sh -c 'while :; do date +%N > scribble.txt; sleep 0.02; done'")
    steps = [[scribbler], [write("notes.txt", "{turn}")], [write("calc.py", FIXED)]]
    project.agent.play(*([*step, usage(1000), "Prompt {turn}."] for step in steps))
    return project


def goalward(project, words, fatal_moment=None):
    output = project.root / "output.jsonl"
    owner = processes.Process(
        target=doomed_owner.run, args=(project.folder, project.env, words, output, fatal_moment)
    )
    owner.start()
    owner.join()
    return owner.exitcode, output.read_text().split("\n")[:-1]


def killed_mid_goal(tmp_path, model, moments, seed):
    """Runs differ a little in length, and some moments come before or after the goal: draw again."""
    pick = random.Random(seed)
    for attempt in range(20):
        project = new_project(tmp_path / str(attempt), model)
        code, lines = goalward(project, GOAL, int(pick.random() * moments))
        with closing(GoalStore(project.home.state)) as store:
            goal = current_goal(store, project.folder)
        until(
            lambda agent=project.agent: not any(map(running, agent.pids + agent.background_pids)), "the sweep"
        )
        if goal and not isinstance(goal.status, Done):
            assert code == -signal.SIGKILL
            return project, goal, [json.loads(line) for line in lines]
    raise AssertionError("no kill landed while the goal ran")


@pytest.mark.parametrize("seed", range(KILLS))
def test_one_resume_finishes_the_goal_and_no_turn_is_lost_or_counted_twice(tmp_path, model, moments, seed):
    project, goal, told = killed_mid_goal(tmp_path, model, moments, seed)
    assert (goal.status.kind, goal.status.cause) == ("paused", "interrupted")
    until(lambda: not marked(goal.id), "the sweep of an agent that was still starting")
    with closing(sqlite3.connect(project.home.state / "goals.sqlite3")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert goal.turn_count >= max((record.get("turns_used", 0) for record in told), default=0)
    prompted = len(project.agent.prompts)
    assert prompted - 1 <= goal.turn_count <= prompted

    code, _ = goalward(project, ["resume", "--json"])
    with closing(GoalStore(project.home.state)) as store:
        finished, turns = store.goal(goal.id), store.turns(goal.id)
    assert (code, finished.status.kind, project.read("calc.py")) == (0, "done", FIXED)
    assert [turn.number for turn in turns] == list(range(1, len(turns) + 1))
    cut_short = {prompted} if goal.turn_count < prompted else set()
    answered = [number for number in range(1, len(project.agent.prompts) + 1) if number not in cut_short]
    assert [turn.reply for turn in turns] == [f"Prompt {number}." for number in answered]
    assert finished.usage.generated == sum(turn.usage.generated for turn in turns)
    assert finished.usage.generated // 1000 == len(turns)
