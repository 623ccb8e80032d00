"""What a check that floods its output costs the server."""

import time
from contextlib import closing

from goalward.store.goals import GoalStore
from tests.benchmarks.figures import Figure, milliseconds
from tests.benchmarks.scene import scene
from tests.support.scripted_agent import hang

PROBE_SECONDS = 0.005


def flood():
    with scene() as here, here.editor() as editor:
        here.agent.play(hang())
        here.configure(slow_check="10m")
        editor.command("set", "Warm up\ncheck: false")
        here.prompted(1)
        editor.command("stop")
        editor.settle()
        before = most = editor.process.memory_info().rss
        goal_id = editor.command("set", "Flood\ncheck: yes 'a line' | head -c 1000000000")["id"]
        stall = 0
        while (editor.status["id"], editor.status["phase"]) != (goal_id, "working"):
            probe = {"textDocument": {"uri": (here.folder / "calc.py").as_uri()}}
            stall = max(stall, milliseconds(editor.request, "textDocument/codeLens", probe))
            most = max(most, editor.process.memory_info().rss)
            time.sleep(PROBE_SECONDS)
        with closing(GoalStore(here.home.state)) as store:
            (check,) = store.goal(goal_id).baseline
    assert check.outcome == "passed"
    yield Figure("A check that prints 1 GB: time", check.seconds, " s")
    yield Figure("A check that prints 1 GB: extra memory", (most - before) / 2**20, " MiB")
    yield Figure("A check that prints 1 GB: slowest answer to the editor", stall)
