"""Windows has no signals, sessions or fork, and its `python.exe` in an environment is only a launcher."""

import asyncio
import subprocess
import sys
import time

import psutil

from goalward.processes.tree import marked
from tests.support.children import written_pid
from tests.support.processes import running, with_argument
from tests.support.project import FIXED, finish
from tests.support.scripted_agent import PROGRAM, background, goal_tool, hang, hold, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually, until
from tests.windows.programs import AGENT_AS_JUDGE, CHECK, PYTHON, SLEEP

# The first run hangs, with an orphan that holds its output open. Later ones pass.
HANGS_ONCE = """\
import os, pathlib, subprocess, sys, time
pids = pathlib.Path("../pids")
if sys.argv[1:] == ["orphan"]:
    pids.write_text(f"{os.getpid()}\\n")
    time.sleep(600)
elif sys.argv[1:]:
    subprocess.Popen([sys.executable, "-S", __file__, "orphan"])
elif pathlib.Path("hang").exists():
    subprocess.run([sys.executable, "-S", __file__, "parent"])
    time.sleep(600)
"""

JOB = """\
import os, time
while not os.path.exists("../go"):
    time.sleep(0.05)
print("listening on 8080", flush=True)
time.sleep(600)
"""

# As the key does, this signals every process of the console.
CTRL_C = """\
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def left_over(project):
    return marked(str(project.home.state), "GOALWARD_HOME")


async def test_a_check_that_times_out_leaves_nothing_running(project, loop):
    project.configure(AGENT_AS_JUDGE, check_timeout=200)
    project.write("check.py", HANGS_ONCE)
    project.agent.play([write("hang", ""), "Done."])
    await loop.do("set", f"Tidy up --max-turns 1\ncheck: {PYTHON} check.py")
    orphan = await eventually(lambda: written_pid(project.root / "pids"), "the orphan")
    asyncio.get_running_loop().time = lambda: time.monotonic() + 200  # the time runs out now
    status = await loop.stopped()
    assert (status["cause"], loop.turns[0].checks[0].outcome) == ("turns", "timed_out")
    assert not running(orphan)


async def test_a_wait_reads_what_a_job_prints(project, loop):
    project.configure()  # with the endpoint as the judge
    project.write("job.py", JOB)
    job = background(f"{PYTHON} job.py", project.root / "job.log")
    project.agent.play([job, goal_tool("watch_process", pid="{pid}", patterns=["listening"])], "It is up.")
    project.judge.play(
        lambda _: verdict("wait", wait_on_session=project.agent.tool_results[0]["watch_id"]), verdict("done")
    )
    await loop.do("set", "Start the server")
    await loop.reaches(status="waiting")
    (project.root / "go").touch()
    status = await loop.stopped()
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert "listening on 8080" in project.agent.prompts[1]
    assert not any(map(running, project.agent.background_pids))


def test_a_killed_owner_leaves_no_orphan_and_one_resume_continues(project):
    project.agent.play([background(SLEEP), hang(obey_cancel=False)], [write("calc.py", FIXED), "Fixed."])
    launcher = project.start("run", "Fix add()", "--check", CHECK)
    until(lambda: project.agent.holding("hang"))
    [owner] = with_argument("goalward", psutil.Process(launcher.pid).children())
    psutil.Process(owner).kill()
    until(lambda: not left_over(project), "the sweep")
    assert not any(map(running, project.agent.pids + project.agent.background_pids))
    assert project.status()["cause"] == "interrupted"
    resumed = project.shell("resume", "--json")
    assert (resumed.code, resumed.status["proof"]) == (0, "proven")


def test_ctrl_c_pauses_and_does_not_reach_an_agent_that_npm_installed(project):
    (project.agent.folder / "opencode.cmd").write_text(f'@echo off\n{PYTHON} "{PROGRAM}" ..\\agent %*\n')
    project.env["PATH"] += f";{project.agent.folder}"
    project.agent.play(hang())
    owner = project.start(
        "run", "Tidy up", "--agent", "opencode", "--json", creationflags=subprocess.CREATE_NO_WINDOW
    )
    until(lambda: project.agent.holding("hang"))
    subprocess.run([sys.executable, "-S", "-c", CTRL_C, str(owner.pid)], check=True)
    run = finish(owner)
    assert (run.code, run.status["cause"], run.err) == (3, "user", "")
    assert project.agent.events("cancel")
    until(lambda: not left_over(project), "every process to end")


def test_a_detached_goal_outlives_its_command_and_is_merged(project):
    project.commit_all()
    project.agent.play([write("calc.py", FIXED), hold(), "Fixed."])
    started = project.shell("run", "Fix add()", "--check", CHECK, "--detach", "--worktree", "--json")
    assert (started.code, started.status["status"]) == (0, "active"), started.err
    goal = started.status["id"]
    attached = project.start("attach", goal)
    assert any("calc.py" in line for line in attached.stdout)
    project.agent.release()
    followed = finish(attached)
    assert followed.code == 0 and "✓ done" in followed.out
    until(lambda: not left_over(project), "every process to end")
    merged = project.shell("merge", goal)
    assert (merged.code, project.read("calc.py")) == (0, FIXED), merged.err
