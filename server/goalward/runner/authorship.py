"""Deciding who made the changes that are in doubt, just before a commit, an undo or a boundary check."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from msgspec import Struct

from goalward.assess.copy.replay import Replay, written_again
from goalward.checkpoints.authorship.ledger import Picker
from goalward.checkpoints.authorship.own_work import may_be_generated
from goalward.checkpoints.authorship.reruns import HOOKS, Rerun
from goalward.checkpoints.records.labels import UNSETTLED, Reason, Step
from goalward.goal import events
from goalward.goal.state import Goal
from goalward.runner.checkpoints import Checkpoints, is_protected
from goalward.runner.resources import RunResources
from goalward.workspace.git.command import GitError, git
from goalward.workspace.paths.names import shown

MOST_RERUNS = 5


class Authorship(Struct, frozen=True):
    """`env` and `timeout` are those of the goal's checks."""

    goal: Goal
    checkpoints: Checkpoints
    env: Mapping[str, str]
    timeout: float

    @classmethod
    def during(cls, goal: Goal, checkpoints: Checkpoints, resources: RunResources) -> "Authorship":
        return cls(goal, checkpoints, resources.env, resources.settings.goals.check_timeout)

    async def settle_work(self, step_id: int, skip: str | None) -> events.ClaimNeeded | None:
        """Call it before a commit or a set-aside.

        If the agent must be asked first, this returns the question, and the step is run again after the
        answer.
        """
        claim, base = self.goal.pending.claim, await self.checkpoints.use(lambda ledger: ledger.base)
        if claim and claim.reply is not None and claim.turn == self.goal.turn_count and claim.step > base:
            reply, through = claim.reply, claim.step
            await self.checkpoints.use(lambda ledger: ledger.take_claim(reply, through, skip))
        elif asked := await self.checkpoints.use(lambda ledger: ledger.claim_question(skip)):
            return events.ClaimNeeded(step_id, *asked)
        # An agent may not know that a command of its own updated a lock file. A check would show it.
        await self._rerun(_may_be_generated)
        return None

    async def settle_protected(self) -> None:
        def is_open(step: Step) -> bool:
            return step.reason in UNSETTLED and is_protected(self.goal, shown(step.path))

        excludes = any(pattern.startswith("!") for pattern in self.goal.spec.enforced)
        if excludes and await self.checkpoints.use(lambda ledger: ledger.has_unsettled_checks()):
            await self._rerun(lambda _: is_open)
            await self.checkpoints.use(
                lambda ledger: ledger.revert_checks_again(partial(is_protected, self.goal))
            )

    async def settle_for_rollback(self) -> None:
        await self._rerun(lambda _: lambda step: step.reason in UNSETTLED, whole_goal=True)

    async def _rerun(self, pick: Picker, *, whole_goal: bool = False) -> None:
        tried: set[int] = set()

        def untried(steps: Sequence[Step]) -> Callable[[Step], bool]:
            is_open = pick(steps)
            return lambda step: step.id not in tried and is_open(step)

        for _ in range(MOST_RERUNS):
            rerun = await self.checkpoints.use(
                lambda ledger: ledger.next_rerun(untried, whole_goal=whole_goal)
            )
            if rerun is None:
                return
            verdicts: dict[Reason, list[Step]] = {}
            for path, verdict in (await self._verdicts(rerun)).items():
                steps = rerun.steps[path]
                tried.update(step.id for step in steps)
                # A change made while no check ran keeps its label, unless the rerun reproduced it.
                sure = (step for step in steps if step.reason in UNSETTLED or verdict == "reproduced")
                verdicts.setdefault(verdict, []).extend(sure)
            await self.checkpoints.use(lambda ledger: ledger.settle(verdicts))  # noqa: B023 (it is awaited)

    async def _verdicts(self, rerun: Rerun) -> dict[str, Reason]:
        if await self.checkpoints.use(lambda ledger: ledger.in_worktree):
            return {
                path: "hooked" if steps[-1].reason == "staged" else "reproduced"
                for path, steps in rerun.steps.items()
            }
        replay = await self._replay(rerun)
        found = {
            path: rerun.verdict(path, replay.contents[path], passed=replay.passed) for path in rerun.steps
        }
        return {path: verdict for path, verdict in found.items() if verdict}

    async def _replay(self, rerun: Rerun) -> Replay:
        folder, last = Path(self.goal.folder), rerun.last
        absent = await self.checkpoints.use(lambda ledger: ledger.gained_since(last.id))
        with TemporaryDirectory(prefix="goalward-") as scratch:
            commands = (last.reason in UNSETTLED and last.commands) or self.goal.spec.checks
            if commands == HOOKS:
                commands = await self.checkpoints.use(lambda _: _committing(folder, Path(scratch)))
            if not commands:
                return Replay({path: [] for path in rerun.steps}, ran=False, passed=False)
            return await written_again(
                folder,
                lambda copy: self.checkpoints.use(lambda ledger: ledger.export_before(rerun, copy)),
                commands,
                env=self.env,
                timeout=self.timeout,
                paths=rerun.steps.keys(),
                absent=absent,
            )


def _may_be_generated(steps: Sequence[Step]) -> Callable[[Step], bool]:
    belongs, in_doubt = may_be_generated(steps), ("check", "in_turn", "background", "disowned")
    return lambda step: step.reason == "staged" or (step.reason in in_doubt and belongs(step))


def _committing(folder: Path, hooks: Path) -> tuple[str, ...]:
    """Commands that commit in a copy with only the pre-commit hook: a later hook may push or notify."""
    with suppress(GitError):
        hook = (
            folder
            / git(folder, "rev-parse", "--git-path", "hooks/pre-commit")
            .decode(errors="surrogateescape")
            .strip()
        )
        if hook.is_file():
            script = f'#!/bin/sh\nexec {quote(hook.resolve().as_posix())} "$@"\n'
            (hooks / "pre-commit").write_bytes(script.encode(errors="surrogateescape"))
            (hooks / "pre-commit").chmod(0o700)
            settings = f'-c "core.hooksPath={hooks.as_posix()}" -c commit.gpgsign=false -c user.name=Goalward'
            commit = f"git {settings} -c user.email=goalward@example.invalid commit -q --allow-empty -m Again"
            return "git add -A", commit
    return ()
