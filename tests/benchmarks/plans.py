"""What a plan adds between two tasks, and what it gains by running several at once."""

import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from goalward.store.goals import GoalStore
from tests.benchmarks.figures import Figure, Target, alternately, milliseconds
from tests.benchmarks.loop import EDITS, looping
from tests.benchmarks.repositories import repository_of
from tests.benchmarks.scene import scene
from tests.support.plans import history, making, plan_of, ready_to_commit
from tests.support.scripted_agent import hold, shell
from tests.support.scripted_model import verdict
from tests.support.waiting import until

FILES = 5_000
ROUNDS = 15
SHORT, LONG = 20, 200
SLOW_TASKS, SECONDS_EACH = "abcdefgh", 10


def tasks():
    """The last tasks of each plan are measured, so that all that grows with a run has grown."""
    with (
        _copy() as one,
        _copy() as two,
        _planning(one, LONG) as long_plan,
        _planning(two, SHORT) as short_plan,
        looping(repository_of(FILES)) as take_turn,
    ):
        turn, short, long = alternately(ROUNDS, take_turn, short_plan, long_plan)
    name = f"End of a task to the next one's prompt, {FILES:,} files, plan of"
    yield Figure(f"{name} {SHORT}", short, " ms", "Between two turns", turn, Target(times=2))
    yield Figure(f"{name} {LONG}", long, " ms", "Between two turns", turn, Target(times=2))
    yield Figure(
        f"The same, plan of {LONG} against {SHORT}", long, " ms", f"Plan of {SHORT}", short, Target(times=1.1)
    )


def jobs():
    one, four = _seconds_for_slow_tasks(1), _seconds_for_slow_tasks(4)
    name = f"{len(SLOW_TASKS)} independent tasks of {SECONDS_EACH} s, with `--jobs 4`"
    yield Figure(name, four, " s", "With `--jobs 1`", one, Target(times=0.333))


def _seconds_for_slow_tasks(jobs):
    """From the shell, with a check, a verdict, a proof and a commit for each."""
    with scene() as here:
        here.write("PLAN.md", plan_of(*SLOW_TASKS))
        ready_to_commit(here)
        work = {f"Write {name}.txt": [[shell(f"sleep {SECONDS_EACH}"), *making(name)]] for name in SLOW_TASKS}
        here.agent.play_by_goal(work)
        here.judge.play(verdict("done"))
        taken = milliseconds(here.shell, "run", "--plan", "PLAN.md", "--commit", "--jobs", str(jobs))
        assert here.status()["status"] == "done" and len(history(here.folder)) == len(SLOW_TASKS)
        return taken / 1000


@contextmanager
def _copy():
    with tempfile.TemporaryDirectory() as root:
        yield shutil.copytree(repository_of(FILES), Path(root).resolve() / "repository")


@contextmanager
def _planning(folder, count):
    """Gives a function that lets one task go."""
    lines = (f"- [ ] Count up to {number}, in each of the three modules\n" for number in range(count))
    (folder / "PLAN.md").write_text("# Counting\n\ncheck: true\n\n" + "".join(lines))
    with scene(folder) as here, here.editor() as editor, closing(GoalStore(here.home.state)) as store:
        work, unheld = [*EDITS, "Counted."], count - ROUNDS - 2
        here.agent.play(*[work] * unheld, [hold("turn{turn}"), *work])
        here.judge.play(verdict("done"))
        goal_id = editor.command("plan", "PLAN.md")["id"]

        def await_prompt(number):
            """The judge runs in this process, so a long log must not be read, or kept, while it is asked."""
            until(lambda: (here.agent.folder / "agent.taken").stat().st_size >= number, f"prompt {number}")
            editor.statuses.clear()

        here.prompted(1)
        for number in range(2, unheld + 2):
            await_prompt(number)
        here.prompted(unheld + 1)

        def finish_task():
            """The time from its turn's end to the next prompt, by the agent's clock, less the check's run."""
            number = len(here.agent.prompts)
            here.agent.release(f"turn{number}")
            await_prompt(number + 1)
            gap = here.prompted(number + 1) - here.agent.events("end")[number - 1]["at"]
            (turn,) = store.turns(goal_id, number, number)
            assert turn.outcome == "done" and len(turn.files) == len(EDITS) and turn.verdict
            return 1000 * (gap - turn.checks[0].seconds)

        yield finish_task
