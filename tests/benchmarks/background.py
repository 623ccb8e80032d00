"""What an open editor feels: lenses while a goal runs, and CPU while nothing happens."""

import statistics
import time
from contextlib import ExitStack, suppress

import psutil

from goalward.processes.reaper import REAPER_MARKER
from goalward.processes.tree import marked
from tests.benchmarks.figures import Figure, Target, milliseconds
from tests.benchmarks.loop import EDITS
from tests.benchmarks.repositories import repository_of
from tests.benchmarks.scene import GOAL, scene
from tests.support.scripted_agent import background, goal_tool
from tests.support.scripted_model import verdict
from tests.support.waiting import until

LINES = 10_000
LINES_PER_GOAL = 500
KEYSTROKES = 400
KEYSTROKE_SECONDS = 0.025
IDLE_SECONDS = 30


def lenses():
    """The agent ends each turn at once, so the server is never at rest. Each request follows an edit."""
    text = "".join(
        f"value{line} = {line}  # a comment\n" if line % LINES_PER_GOAL else f"# GOAL: Explain part {line}\n"
        for line in range(LINES)
    )
    with scene(repository_of(5_000)) as here, here.editor() as editor:
        named = {"uri": (here.folder / "large.py").as_uri()}
        opened = {**named, "languageId": "python", "version": 0, "text": text}
        editor.notify("textDocument/didOpen", {"textDocument": opened})

        def keystroke(version):
            at = {"line": LINES // 2 + 1, "character": 0}
            edit = {"range": {"start": at, "end": at}, "text": "a"}
            change = {"textDocument": {**named, "version": version}, "contentChanges": [edit]}
            editor.notify("textDocument/didChange", change)
            found = editor.request("textDocument/codeLens", {"textDocument": named})
            assert len({lens["range"]["start"]["line"] for lens in found}) == LINES // LINES_PER_GOAL

        here.agent.play([*EDITS, "Counted."])
        editor.command("set", GOAL)
        delays = []
        for version in range(1, KEYSTROKES + 1):
            delays.append(milliseconds(keystroke, version))
            time.sleep(KEYSTROKE_SECONDS)
        assert editor.status["status"] == "active" and editor.status["turns_used"] > 1
    name = f"Lenses on a {LINES:,}-line file during a run, 95th percentile"
    yield Figure(name, statistics.quantiles(delays, n=20)[-1], target=Target(plus=20))


def idle():
    """Each case has a process of its own, and all are watched over the same period."""
    with ExitStack() as stack:
        cases = {}
        for name, prepare in _IDLE_CASES.items():
            here = stack.enter_context(scene())
            here.commit_all()
            cases[name] = [prepare(here, stack), *_helpers(here)]
        before, started = {name: _cpu(roots) for name, roots in cases.items()}, time.monotonic()
        time.sleep(IDLE_SECONDS)
        seconds = time.monotonic() - started
        for name, roots in cases.items():
            yield Figure(
                f"CPU {name}", 100 * (_cpu(roots) - before[name]) / seconds, "%", target=Target(plus=1)
            )
        for name, process in zip(
            ("the server", "its idle helper"), cases["waiting on a process"], strict=True
        ):
            yield Figure(f"Memory while a goal waits: {name}", process.memory_info().rss / 2**20, " MiB")


def _helpers(here):
    """The helper that ends a goal's processes if the server dies is not among the server's children."""
    goal_id = here.status().get("id")
    return [psutil.Process(helper.pid) for helper in marked(goal_id, REAPER_MARKER)] if goal_id else []


def _cpu(roots):
    """Seconds, with those of everything that they have started."""
    total = 0
    for root in roots:
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
    return total


def _no_goal(here, stack):
    editor = stack.enter_context(here.editor())
    editor.settle()
    return editor.process


def _script_a_wait(here, *actions):
    here.agent.play([background("sleep 600", output="job.log"), *actions, "Waiting for the job."])
    here.judge.play(lambda _: verdict("wait", wait_on_pid=here.agent.background_pids[-1]))


def _waiting_editor(here, stack, *actions):
    editor = stack.enter_context(here.editor())
    _script_a_wait(here, *actions)
    editor.command("set", GOAL)
    stack.callback(editor.command, "stop")
    editor.reaches(status="waiting")
    editor.settle()
    return editor


def _on_a_process(here, stack):
    return _waiting_editor(here, stack).process


def _on_a_log(here, stack):
    editor = _waiting_editor(here, stack, goal_tool("watch_process", pid="{pid}", patterns=[r"ready \d+"]))
    assert "error" not in here.agent.tool_results[0]
    return editor.process


def _on_a_command(here, stack):
    editor = _waiting_editor(here, stack)
    editor.command("wait", "--until", "false")
    editor.settle()
    return editor.process


def _in_a_shell(here, stack):
    _script_a_wait(here)
    shell = here.start("run", GOAL)
    stack.callback(shell.communicate)
    stack.callback(here.shell, "stop")
    until(lambda: here.status()["status"] == "waiting", "the wait")
    return psutil.Process(shell.pid)


_IDLE_CASES = {
    "with no goal": _no_goal,
    "waiting on a process": _on_a_process,
    "waiting on a process, in a shell": _in_a_shell,
    "watching a quiet log": _on_a_log,
    "polling `false`": _on_a_command,  # last, so that its early, frequent tries are in the period
}
