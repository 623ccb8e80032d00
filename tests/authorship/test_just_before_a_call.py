"""A save by hand just before a call that names the file is not put down to that call.

The calls' times are set here, since the moments in question are milliseconds apart.
"""

import pytest

from goalward.checkpoints.ledger import Ledger
from goalward.goal.records import replace
from goalward.runner.turn_watch import TurnWatch
from tests.authorship.scenes import COMMIT, FIX, GATE, GOAL, NOTES, at_the_gate, close_gate, committed
from tests.support import scripted_agent as do
from tests.support.plans import ready_to_commit
from tests.support.waiting import time_passes
from tests.support.workspaces import git

MINE = "a line that I saved by hand\n"
FILE = "config/app.txt"
# Seconds from the save to the call's start. After a stall, a call may have begun at any time during it.
GAPS = {"after a stall": -0.05, "within a tick": 0.005, "a moment later": 0.05}
MOVES = {
    "folder": ("mv config settings", "settings/app.txt"),
    "folder, and a new file": ("mv config settings && touch settings/__init__.py", "settings/app.txt"),
    "file": (f"mv {FILE} app.txt", "app.txt"),
}


@pytest.fixture(autouse=True)
def repository(project):
    project.write(FILE, NOTES)
    project.write("generate.sh", GATE)
    ready_to_commit(project)
    close_gate(project)
    project.agent.claim("None.")


@pytest.fixture
def run(project, loop, monkeypatch):
    """The user saves while `generate.sh` runs, and the agent's last call follows `gap` seconds later.

    With `thinking`, that command is said to have ended before the save.
    """

    async def saving(files, last_call, gap, *, seen, thinking=False):
        glance, end = Ledger.glance, TurnWatch.end
        monkeypatch.setattr(Ledger, "glance", lambda *_: None)
        project.agent.play([FIX, do.shell("sh generate.sh"), last_call])
        await loop.do("set", GOAL, options=COMMIT)
        async with at_the_gate(project):
            await time_passes(0.2)
            saved = max(project.write(name, text).stat().st_mtime for name, text in files.items())
            if seen:
                await loop.runner.checkpoints.use(glance)
            await time_passes(0.06)

            def retimed(watch, calls):
                if not (calls := end(watch, calls)):
                    return calls
                *earlier, before, last = calls
                ended = saved - 0.15 if thinking else saved + abs(gap)
                return [*earlier, replace(before, ended=ended), replace(last, began=saved + gap)]

            monkeypatch.setattr(TurnWatch, "end", retimed)
        assert (await loop.stopped())["status"] == "done"
        assert "by hand" not in git(project.folder, "log", "-p", "--all")

    return saving


@pytest.mark.parametrize("gap", GAPS.values(), ids=GAPS)
@pytest.mark.parametrize("call", [do.shell(f"sed -i '1i top' {FILE}"), do.write(FILE, f"top\n{NOTES}{MINE}")])
async def test_an_edit_of_the_agents_is_committed_without_it(project, run, call, gap):
    await run({FILE: NOTES + MINE}, call, gap, seen=True)
    assert (committed(project, FILE), project.read(FILE)) == (f"top\n{NOTES}", f"top\n{NOTES}{MINE}")


@pytest.mark.parametrize("seen", [True, False], ids=["seen", "not seen"])
@pytest.mark.parametrize("gap", GAPS.values(), ids=GAPS)
@pytest.mark.parametrize(("command", "target"), MOVES.values(), ids=MOVES)
async def test_a_move_is_committed_without_it(project, run, command, target, gap, seen):
    await run(
        {FILE: NOTES + MINE, "config/new.txt": "a new file that I saved by hand\n"},
        do.shell(command),
        gap,
        seen=seen,
    )
    assert (committed(project, target), project.read(target)) == (NOTES, NOTES + MINE)


@pytest.mark.parametrize("seen", [True, False], ids=["seen", "not seen"])
async def test_what_the_agent_generates_and_moves_at_once_is_committed_when_it_says_so(
    project, loop, monkeypatch, seen
):
    if not seen:
        monkeypatch.setattr(Ledger, "glance", lambda *_: None)
    project.write("generate.sh", f"echo generated >> {FILE}; echo made > config/new.txt; {GATE}")
    git(project.folder, "commit", "-qam", "Generate")
    project.agent.play([FIX, do.shell("sh generate.sh"), do.shell("mv config settings")])
    project.agent.claim("All of them.")
    await loop.do("set", GOAL, options=COMMIT)
    async with at_the_gate(project):
        await time_passes(0.3)
    await loop.stopped()
    assert committed(project, "settings/app.txt") == f"{NOTES}generated\n"
    assert committed(project, "settings/new.txt") == "made\n" and not git(project.folder, "status", "--short")


@pytest.mark.parametrize(("command", "target"), MOVES.values(), ids=MOVES)
async def test_while_the_model_thinks_it_is_not_in_doubt(project, loop, run, command, target):
    project.agent.claim("All of them.")
    await run({FILE: NOTES + MINE}, do.shell(command), 0.05, seen=False, thinking=True)
    assert committed(project, target) == NOTES and not project.agent.claim_prompts
    await loop.do("rollback")
    assert project.read(FILE) == NOTES + MINE


@pytest.mark.parametrize(
    "commands",
    [
        ["sleep 0.3; echo new > ../new.txt; sleep 0.1", "mv ../new.txt new.txt"],
        [f"sleep 0.3; sed -i 1d {FILE}; sleep 0.3", "mv config settings"],
    ],
)
async def test_a_file_that_one_command_names_and_the_next_moves_needs_no_claim(
    project, loop, monkeypatch, commands
):
    monkeypatch.setattr(Ledger, "glance", lambda *_: None)
    project.agent.play([FIX, *map(do.shell, commands)])
    await loop.run(GOAL, options=COMMIT)
    assert not (project.agent.claim_prompts or git(project.folder, "status", "--short"))


async def test_a_command_that_writes_a_file_twice_needs_no_claim(project, loop):
    project.agent.play([FIX, do.shell("echo one > new.txt; sleep 0.5; echo two >> new.txt")])
    await loop.run(GOAL, options=COMMIT)
    assert committed(project, "new.txt") == "one\ntwo\n" and not project.agent.claim_prompts
