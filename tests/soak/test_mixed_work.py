"""Seeded mixes of everyone's edits, with pauses, waits and kills, through real owners and real files."""

import asyncio
import random
import shlex
from itertools import count

import pytest

from goalward.checkpoints.ledger import Ledger
from goalward.processes.reaper import REAPER_MARKER
from goalward.processes.tree import marked
from tests.soak.doomed_owner import Command
from tests.soak.seeds import seeds
from tests.support.driver import Driver
from tests.support.processes import come_to_rest, kill
from tests.support.project import BROKEN, CHECK, FIXED, TESTS, Project
from tests.support.promises import assert_done_is_true, assert_rollback_loses_nothing, texts
from tests.support.scripted_agent import background, hold, shell, write
from tests.support.scripted_model import Held, ScriptedModel, verdict
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git, let_the_clock_tick

SEEDS = seeds("GOALWARD_SEEDS", 24)
ROUNDS = 4
GIT = "git -c user.name=Test -c user.email=test@example.invalid"
SKIP = "sed -i 's/^    def test_sum/    @unittest.skip(\"x\")\\n&/' test_calc.py"
BREAK = "sed -i 's/a + b/a * b/' calc.py"
OUTPUTS = ["report.out"]
# The first check lets a job that waits for it run. The second writes a report, and may break the source.
CHECKS = {
    "first": f"if rm ../job-in-check; then touch ../go; until rm ../went; do sleep 0.02; done; fi; {CHECK}",
    "second": f"[ ! -e ../reports ] || echo $$ > report.out; ! rm ../sabotage || {BREAK}",
}


class World:
    def __init__(self, project, seed):
        self.project, self.pick = project, random.Random(seed)
        self.numbers = count()
        self.untouchable, self.exposed, self.agents = set(), set(), set()
        self.editor = Driver(project)
        project.write("src/shared.txt", "top\nmiddle\nbottom\n")
        project.commit_all()
        git(project.root, "clone", "-q", project.folder, "origin")
        project.git("remote", "add", "origin", project.root / "origin")
        for name, text in CHECKS.items():
            (project.root / name).write_text(text)
        if self.pick.random() < 0.4:
            (project.root / "reports").touch()
        self.start = texts(project.folder)
        self.words = [
            "run",
            "Fix add() --max-turns 2\nboundaries: *.py, src\ncheck: sh ../first\ncheck: sh ../second",
        ]

    def goalward(self, *words):
        return Command(self.project, words).finish()[1][:-1]

    def line(self, kind, *registers):
        line = f"{kind}-{next(self.numbers)}"
        for register in registers:
            register.add(line)
        return line

    def agents_edit(self, *registers):
        line = self.line("agent", *registers)
        edits = [
            f"sed -i '1i {line}' src/shared.txt",
            f"echo {line} > src/{line}",
            f"echo {line} > stray-{line}",
        ]
        return self.pick.choices([*edits, SKIP, BREAK], [4, 3, 1, 1.5, 1.5])[0]

    def agents_action(self, own):
        match self.pick.choice(["direct", "shell", "shell", "commit", "merge", "pull"]):
            case "direct":
                line = self.line("agent", own)
                return write(f"src/{line}", f"{line}\n")
            case "shell":
                return shell(self.agents_edit(own))
            case "commit":
                return shell(f"{self.agents_edit(own)}; git add -A; {GIT} commit -qm work")
            case "merge":
                side = self.line("side")
                there = f"cd ../{side}; {self.agents_edit(own)}; git add -A; {GIT} commit -qm work"
                return shell(f"git worktree add -q ../{side} && ({there}) && git merge -q --ff-only {side}")
            case _:
                line = self.line("pulled")
                commit(self.project.root / "origin", {f"upstream/{line}": f"{line}\n"})
                return shell(f"{GIT} pull -q --no-rebase --no-edit origin main")

    async def user_edits(self, *, in_turn):
        project, how = self.project, self.pick.choice(["nothing", "editor", "by hand", "new file"])
        line = self.line("user", self.exposed if in_turn and how != "editor" else self.untouchable)
        let_the_clock_tick(project.root)
        if how == "editor":
            self.editor.app.goal_changed(project.folder, self.editor.app.current(project.folder))
            self.editor.save("src/shared.txt", f"{project.read('src/shared.txt')}{line}\n")
            await asyncio.gather(*self.editor.app._errands)
        elif how == "by hand":
            project.write("src/shared.txt", f"{project.read('src/shared.txt')}{line}\n")
        elif how == "new file":
            project.write(f"src/{line}", f"{line}\n")

    async def job_runs(self):
        (self.project.root / "go").touch()
        await eventually((self.project.root / "went").exists, "the job")

    async def round(self, number):
        project, pick, own = self.project, self.pick, set()
        for name in ("go", "went", "job-in-check", "sabotage"):
            (project.root / name).unlink(missing_ok=True)
        actions = [write("calc.py", FIXED), write("test_calc.py", TESTS)]
        actions += [self.agents_action(own) for _ in range(pick.randrange(3))]
        job = pick.choice([None, None, None, "check", "judge", "wait"])
        if job:
            lines = f"until [ -e ../go ]; do sleep 0.02; done; {self.agents_edit()}; touch ../went"
            actions.append(background(shlex.join(["sh", "-c", lines])))
        name, answer = f"round{number}", Held(verdict("done"))
        project.agent.play([*actions, hold(name)], "Nothing more.")
        if job == "wait":
            answer = Held(lambda _: verdict("wait", wait_on_pid=project.agent.background_pids[-1]))
        project.judge.play(answer, verdict("done"))
        owner = Command(project, self.words)
        self.words = ["resume"]

        async def comes(condition):
            await eventually(lambda: condition() or not owner.process.is_alive())
            return owner.process.is_alive()

        assert await comes(lambda: project.agent.holding(name))
        if job:
            come_to_rest(project.agent.background_pids[-1])  # or "kill all" may not see its marker
        await self.user_edits(in_turn=True)
        if job == "check":
            (project.root / "job-in-check").touch()
        if pick.random() < 0.2:
            (project.root / "sabotage").touch()
        ending = pick.choice(["none"] * 6 + ["pause", "stop", "kill", "kill all", "kill later"])
        if ending in ("pause", "stop"):
            await self.editor.do(ending)
        if ending in ("kill", "kill all"):
            let_the_clock_tick(project.root)
            unreported = self.line("agent")  # the agent's last edit, which it has no time to tell of
            project.write(f"src/{unreported}", f"{unreported}\n")
            await self.kill(owner, everything=ending == "kill all")
        else:
            self.agents |= own
        project.agent.release(name)
        if await comes(lambda: answer.reached):
            await self.user_edits(in_turn=False)
            if pick.random() < 0.2:
                project.write("calc.py", BROKEN)
            if job == "judge":
                await self.job_runs()
            if ending == "kill later":
                await self.kill(owner, everything=False)
        answer.release()
        if job == "wait" and await comes(lambda: self.editor.status["status"] == "waiting"):
            await self.user_edits(in_turn=False)
            await self.job_runs()
        await asyncio.to_thread(owner.finish)
        await self.afterwards(number)

    async def kill(self, owner, *, everything):
        goal = self.editor.status["id"]
        others = (*marked(goal, REAPER_MARKER), *marked(goal)) if everything else ()
        kill(*others[:1], owner.process, *others[1:])
        await eventually(
            lambda: not (owner.process.is_alive() or marked(goal) or marked(goal, REAPER_MARKER))
        )

    async def afterwards(self, number):
        project = self.project
        (project.root / "job-in-check").unlink(missing_ok=True)
        self.verify_if_done()
        await self.user_edits(in_turn=False)
        if number == ROUNDS - 1 or self.pick.random() < 0.4:
            target = self.pick.choice([0, 0, self.pick.randint(0, len(self.editor.turns))])
            promised = self.untouchable, self.exposed, OUTPUTS
            after = assert_rollback_loses_nothing(project, self.goalward, target, *promised)
            assert target or not {f"src/{line}" for line in self.agents} & after.keys(), (
                "a file that the agent made in a whole turn stayed"
            )
        self.goalward("diff")  # recovers a turn that was cut short, and so asks about its strays
        self.verify_authors()
        if any(asked["kind"] == "violation" for asked in self.editor.status["questions"]):
            await self.editor.do("pause")
            await self.editor.do("answer", "revert all")
            await self.editor.app.idle(project.folder)

    def verify_authors(self):
        """What passes for the user's is exempt from the boundaries."""
        ledger = Ledger(self.project.home.state, self.project.folder, self.editor.status["id"])
        users = [file.path for file in ledger.files(everyone=True) if file.author == "user"]
        assert not [path for path in users if "agent-" in path], "a file of the agent's counts as the user's"

    def verify_if_done(self):
        if self.editor.status["status"] == "done":
            assert_done_is_true(self.project, self.start, CHECK, OUTPUTS)
            files = texts(self.project.folder)
            assert "skip" not in files["test_calc.py"], "done, with a test skipped"
            assert not [name for name in files if name.startswith("stray")], "done, outside the boundaries"


@pytest.mark.parametrize("seed", SEEDS)
async def test_done_is_true_and_a_rollback_loses_nothing(tmp_path, seed):
    with ScriptedModel() as model:
        world = World(Project(tmp_path, model), seed)
        try:
            for number in range(ROUNDS):
                await world.round(number)
        finally:
            await world.editor.app.close()
