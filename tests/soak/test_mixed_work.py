"""Seeded mixes of everyone's edits, through real owners and real files.

The first test adds pauses, waits and kills. The second adds commits, plans, worktrees, merges and moves.
"""

import asyncio
import random
import re
import shlex
import subprocess
from itertools import count

import pytest

from goalward.checkpoints.ledger import Ledger
from goalward.processes.reaper import REAPER_MARKER
from goalward.processes.tree import marked
from tests.soak.doomed_owner import Command
from tests.soak.seeds import seeds
from tests.support.driver import Driver
from tests.support.plans import ready_to_commit
from tests.support.processes import come_to_rest, kill
from tests.support.project import BROKEN, CHECK, FIXED, TESTS, Project
from tests.support.promises import assert_done_is_true, assert_rollback_loses_nothing, texts
from tests.support.scripted_agent import background, goal_tool, hold, shell, write
from tests.support.scripted_model import Held, ScriptedModel, verdict
from tests.support.waiting import eventually, time_passes
from tests.support.workspaces import commit, git, let_the_clock_tick, tree

SEEDS = seeds("GOALWARD_SEEDS", 24)
ROUNDS = 4
GIT = "git -c user.name=Test -c user.email=test@example.invalid"
SKIP = "sed -i 's/^    def test_sum/    @unittest.skip(\"x\")\\n&/' test_calc.py"
BREAK = "sed -i 's/a + b/a * b/' calc.py"
OUTPUTS = ["report.out"]
ONE = "        self.assertEqual(add(1, 1), 2)\n"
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
        for kind, choice in (("violation", "revert"), ("taken", "leave")):
            if any(asked["kind"] == kind for asked in self.editor.status["questions"]):
                await self.editor.do("pause")
                await self.editor.do("answer", f"{choice} all")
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


class Delivery:
    """One goal that ends in a commit, a merge or a setting aside. The user edits whenever it waits."""

    def __init__(self, project, seed):
        self.project, self.pick = project, random.Random(seed)
        self.numbers, self.written, self.edits_left = count(), set(), 5
        self.mode = ("commit", "commit", "worktree", "commit", "set aside", "worktree commit")[seed % 6]
        self.outside, self.waiting = project.root / "outside", project.root / "gates" / "waiting"
        self.waiting.parent.mkdir()
        for name in ("home/build/keep", "tmp/keep", "packages/keep"):
            (self.outside / name).parent.mkdir(parents=True)
            (self.outside / name).write_text("keep\n")
        project.env |= {"HOME": str(self.outside / "home"), "TMPDIR": str(self.outside / "tmp")}
        gate = f"mkdir {self.waiting} 2>/dev/null && while [ -e {self.waiting} ]; do sleep 0.02; done"
        tidy = 'cd "$(git rev-parse --show-toplevel)"; rm -rf build'
        needs = "for name in $(cat needs.txt); do test -f gen/$name || exit 1; done"
        files = {
            ".gitignore": "/config/secrets.yml\n/node_modules\n",
            "src/shared.txt": "top\nmiddle\nbottom\n",
            "config/app.txt": "one\ntwo\nthree\n",
            "needs.txt": "",
            "Cargo.lock": "",
            "check.sh": f"{gate}\n({tidy})\nsort needs.txt > Cargo.lock\n{needs}\n{CHECK}\n",
            "generate.sh": f"{gate}\nmkdir -p gen; for n in $(cat needs.txt); do echo 1 > gen/$n; done\n",
            "PLAN.md": "- [ ] Fix add()\n  check: sh check.sh\n",
        }
        for name, text in files.items():
            project.write(name, text)
        ready_to_commit(project)
        (project.folder / "node_modules").symlink_to(self.outside / "packages")
        if self.pick.random() < 0.6:
            stages = self.pick.choice(["true", "git add -u", "git add -A"])
            project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{gate}\n{stages}\n").chmod(0o755)
        for name in ("config/secrets.yml", "config/todo.txt", *self.pick.sample(list(files)[1:3], seed % 3)):
            self.user_appends(project.folder / name)
        self.untouched = tree(self.outside)

    def user_appends(self, file):
        self.written.add(line := f"users-line-{next(self.numbers)}")
        with file.open("a") as opened:
            opened.write(f"{line}\n")

    def user_edits(self):
        if self.edits_left and self.pick.random() < 0.6:
            self.edits_left -= 1
            folder = self.project.folder
            existing = sorted(
                file for name in ("shared*", "app*", "own-*") for file in folder.glob(f"[cs]*/{name}")
            )
            known = self.pick.choice(existing)
            self.user_appends(
                self.pick.choice([known, known, known.with_name(f"note-{next(self.numbers)}.py")])
            )

    def script(self):
        pick, config, shared, turns, needs = self.pick, "config", "src/shared.txt", [], ""
        for last in (False, True)[pick.randrange(2) :]:
            turn = [write("calc.py", FIXED)] if last else [write("calc.py", f"{BROKEN}# soon\n")]
            for _ in range(pick.randint(3, 6)):
                name = f"own-{next(self.numbers)}"
                match pick.choice(
                    ["think", "think", "write", "edit", "generate", "move file", "move folder"]
                ):
                    case "think":
                        turn.append(hold(name))
                    case "write":
                        turn.append(write(f"src/{name}", f"{name}\n"))
                    case "edit":
                        turn.append(shell(f"sed -i '1i {name}' {pick.choice([shared, f'{config}/app.txt'])}"))
                    case "generate":
                        turn += [write("needs.txt", needs := f"{needs}{name}\n"), shell("sh generate.sh")]
                    case "move file":
                        turn.append(shell(f"{pick.choice(['mv', 'git mv'])} {shared} src/shared-{name}"))
                        shared = f"src/shared-{name}"
                    case _:
                        turn.append(shell(f"mv {config} config-{name}"))
                        config = f"config-{name}"
            turns.append(turn)
        if self.mode == "set aside":
            turns[-1].append(goal_tool("update_goal", status="unmet", blocker="It needs a key."))
        else:
            turns[-1].insert(0, write("test_calc.py", f"{TESTS}\n    def test_one(self):\n{ONE}"))
        self.project.agent.play(*turns, "Nothing more.")
        self.project.agent.claim(only="^gen/")

    async def goalward(self, *words):
        """Its last record. The user may edit while the model thinks, or a command, check or hook runs."""
        project, owner, passed = self.project, Command(self.project, words), set()

        def holds():
            return {event["name"] for event in project.agent.events("hold")} - passed

        while await eventually(lambda: holds() or self.waiting.exists() or not owner.process.is_alive()):
            if not owner.process.is_alive():
                break
            names = holds()
            await time_passes(0.15)
            self.user_edits()
            await time_passes(0.3 if names else 0)
            for name in names:
                passed.add(name)
                project.agent.release(name)
            if not names:
                self.waiting.rmdir()
        self.user_edits()
        return owner.finish()[1][-2]

    async def run(self):
        self.script()
        flags = [f"--{word}" for word in self.mode.split() if word in ("commit", "worktree")]
        words = ["plan", "PLAN.md"] if self.mode == "set aside" else ["run", "Fix add()\ncheck: sh check.sh"]
        status = await self.goalward(*words, *flags)
        if status["status"] == "paused":  # the user kept changing files under the checks
            self.edits_left = 0
            status = await self.goalward("resume")
        self.verify()
        assert status["status"] == ("blocked" if self.mode == "set aside" else "done"), status["reason"]
        if "worktree" in self.mode:
            await self.goalward("merge")
        elif self.mode == "commit":
            assert git(self.project.folder, "show", "HEAD:calc.py") == FIXED.strip()
            self.passes_in_a_clone(git(self.project.folder, "rev-parse", "HEAD"))
        else:
            assert self.project.read("calc.py") == BROKEN
        self.verify()

    def verify(self):
        folder = self.project.folder
        assert "users-line" not in git(folder, "log", "--all", "-p"), "a line of the user's is in a commit"
        there = b"".join(content for _, content in tree(folder).values() if isinstance(content, bytes))
        assert self.written <= set(re.findall(r"users-line-\d+", there.decode())), "the user's lines went"
        assert tree(self.outside) == self.untouched, "something changed outside the workspace"
        for proven in git(folder, "log", "--all", "--grep=Proven", "--format=%H").split():
            self.passes_in_a_clone(proven)

    def passes_in_a_clone(self, revision):
        clone = self.project.root / f"clone-{next(self.numbers)}"
        git(self.project.root, "clone", "-q", self.project.folder, clone)
        git(clone, "checkout", "-q", revision)
        self.waiting.mkdir()  # so that the check does not wait
        passed = subprocess.run(["sh", "check.sh"], cwd=clone, capture_output=True).returncode == 0
        self.waiting.rmdir()
        assert passed and not git(clone, "status", "--short"), (
            "a commit fails in a clone, or lacks its lock file"
        )


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_line_of_the_users_is_committed_or_lost(tmp_path, seed):
    with ScriptedModel() as model:
        await Delivery(Project(tmp_path, model), seed).run()
