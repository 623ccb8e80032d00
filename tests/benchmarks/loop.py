"""What the loop adds around an agent's work: the first snapshot, each turn, and waking from a wait."""

import os
import shutil
import signal
import time
from contextlib import closing, contextmanager

from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.ledger import Ledger
from goalward.store.goals import GoalStore
from tests.benchmarks.figures import Figure, Target, alternately, medians, milliseconds
from tests.benchmarks.repositories import git_status, repository_of, source_path
from tests.benchmarks.scene import GOAL, scene
from tests.support.scripted_agent import background, hang, hold, write
from tests.support.scripted_model import verdict

SIZES = (5_000, 50_000)
GIT_STATUS = "`git status`"
EDITED = [source_path(number) for number in (0, 100, 200)]
EDITS = [write(path, "turn = {turn}\n") for path in EDITED]
LONG_RUN = 150


def first_snapshot():
    """A goal with no check does nothing else in its `starting` phase."""

    def start(folder):
        with scene(folder) as here, here.editor() as editor:
            here.agent.play(hang())
            editor.settle()
            baseline, asked = milliseconds(git_status, repository), time.monotonic()
            editor.command("set", "Count up")
            snapshot = editor.first_seen(phase="working") - editor.first_seen(phase="starting")
            return 1000 * snapshot, 1000 * (here.prompted(1) - asked), baseline

    repository = repository_of(50_000)
    snapshot, whole, baseline = medians([start(repository) for _ in range(5)])
    yield Figure("First snapshot, 50,000 files", snapshot, " ms", GIT_STATUS, baseline, Target(times=5))
    yield Figure("A server's first `set` to the first prompt, 50,000 files", whole)
    with scene() as here:
        plain = shutil.copytree(repository_of(5_000), here.root / "plain", ignore=lambda *_: [".git"])
        yield Figure("First snapshot outside git, 5,000 files", medians([start(plain) for _ in range(3)])[0])


def turns():
    for files in SIZES:
        folder = repository_of(files)
        with looping(folder) as take_turn:
            baseline, own = alternately(15, lambda folder=folder: milliseconds(git_status, folder), take_turn)
        name = f"End of a turn to the next prompt, {files:,} files"
        yield Figure(name, own, " ms", GIT_STATUS, baseline, Target(times=2.5, plus=50))


def long_run():
    folder = repository_of(500)
    with looping(folder, unheld=LONG_RUN) as old_goal, looping(folder) as new_goal:
        late, early = alternately(15, old_goal, new_goal)
    name = f"End of a turn to the next prompt, 500 files, after {LONG_RUN} turns"
    yield Figure(name, late, " ms", "A new goal", early)


@contextmanager
def looping(folder, unheld=0):
    """After `unheld` turns, the agent is held at the start of each. Gives a function that lets one go."""
    with scene(folder) as here, here.editor() as editor, closing(GoalStore(here.home.state)) as store:
        work = [*EDITS, "Counted."]
        here.agent.play(*[work] * unheld, [hold("turn{turn}"), *work])
        goal_id = editor.command("set", GOAL)["id"]
        editor.first_seen(turns_used=unheld)
        here.prompted(unheld + 1)

        def take_turn():
            """The time from its end to the next prompt, by the agent's clock, less the check's run."""
            number = len(here.agent.prompts)
            here.agent.release(f"turn{number}")
            gap = here.prompted(number + 1) - here.agent.events("end")[number - 1]["at"]
            turn = store.goal(goal_id).last_turn
            assert turn.number == number and len(turn.files) == len(EDITS) and turn.verdict
            return 1000 * (gap - turn.checks[0].seconds)

        yield take_turn


def waking():
    for files in SIZES:
        own, baseline = _wake(files)
        name = f"An awaited process exits, to the next prompt, {files:,} files"
        yield Figure(name, own, " ms", "One snapshot", baseline, Target(times=1, plus=100))


def _wake(files):
    """The judge waits on the agent's process, so what that process wrote has to be looked for."""
    with scene(repository_of(files)) as here, here.editor() as editor:
        ledger = Ledger(here.root / "baseline", here.folder, "baseline")
        ledger.start([], Period("idle", 1))
        here.agent.play([background("sleep 600"), "Waiting for the job."])
        here.judge.play(lambda _: verdict("wait", wait_on_pid=here.agent.background_pids[-1]))
        editor.command("set", GOAL)

        def snapshot():
            editor.reaches(status="waiting", turns_used=len(here.agent.prompts) or 1)
            editor.settle()
            return milliseconds(ledger.snapshot, Period("idle", 1))

        def wake():
            turn, killed = len(here.agent.prompts), time.monotonic()
            os.kill(here.agent.background_pids[-1], signal.SIGKILL)
            return 1000 * (here.prompted(turn + 1) - killed)

        baseline, own = alternately(9, snapshot, wake)
        editor.command("stop")
    return own, baseline
