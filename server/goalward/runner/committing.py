"""One commit of a goal's or a task's proven work, made with the repository's hooks."""

import asyncio
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from goalward.assess.delivery import Candidate, Delivery, assess_commit
from goalward.checkpoints.authorship.reruns import HOOKS
from goalward.checkpoints.commits.hooks import mend_after_hooks
from goalward.checkpoints.commits.staging import Staging
from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.labelling.mentions import Mentions, workspace_paths
from goalward.config.folder_notes import read_notes
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.goal.text import cut, listed
from goalward.plans.run import stored_id
from goalward.processes.capture import Capture
from goalward.processes.redaction import scrubbed
from goalward.processes.shell import run_in_shell, shell_name
from goalward.runner.authorship import Authorship
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.resources import RunResources
from goalward.runner.steps import inquiry_of
from goalward.views.commit_message import message_of
from goalward.workspace.git.commits import Committer, head_commit
from goalward.workspace.paths.names import shown
from goalward.worktrees.hooks import hooks_environment
from goalward.worktrees.records import worktree_at

_REDIRECT = re.compile(r">\s*([\w./-]+)")
OUTPUT_BYTES = 100_000
REFUSED = 1  # git exits with this when a hook fails, and with 128 when it fails itself

# Where a plan's tick goes, how it is made, and where the plan was before it was moved.
Tick = tuple[str, Callable[[bytes], bytes], tuple[str, ...]]


@dataclass
class Commit:
    step_id: int
    goal: Goal
    resources: RunResources
    checkpoints: Checkpoints
    warn: Callable[[str], None]  # works even if the step is cancelled
    tick: Tick | None

    async def make(self) -> events.Result:
        authorship = Authorship.during(self.goal, self.checkpoints, self.resources)
        if asking := await authorship.settle_work(self.step_id, self.tick[0] if self.tick else None):
            return asking
        with tempfile.TemporaryDirectory(prefix="goalward-") as scratch:
            self._index, self._output = Path(scratch, "index"), Capture(OUTPUT_BYTES)
            staging, tree, is_new = await self.checkpoints.use(self._staged)
            delivery = await self._assessed(staging, tree)
            if delivery.failure:
                return events.CommitBroken(self.step_id, delivery.failure, delivery.lacking, delivery.ignored)
            if not is_new:
                return await self.checkpoints.use(lambda _: self._already_in(staging))
            if await asyncio.to_thread(head_commit, Path(self.goal.folder)) != staging.head:
                return events.HookRewrote(self.step_id)  # the user has committed meanwhile
            self._proof = delivery.proof
            code = None
            await self.checkpoints.begin_checks(self.goal, HOOKS)
            self._before_hooks = await self.checkpoints.use(lambda ledger: ledger.last_step())
            try:
                await self.checkpoints.use(lambda ledger: ledger.open_commit(tree))
                code = await self._run_git(Path(scratch, "message"))
            finally:  # a commit that is made just as the goal is stopped must not leave the index behind
                self.checkpoints.use(lambda ledger: self._closed(ledger, code)).add_done_callback(self._tell)
                self.checkpoints.end_checks(self.goal, look=True).add_done_callback(
                    lambda done: done.cancelled() or done.exception()
                )
                result = await self.checkpoints.use(lambda ledger: self._settled(ledger, staging, tree, code))
        if result:
            return result
        said = self._output.text(self.resources.secrets).strip()
        if code == REFUSED:
            return events.CommitRefused(self.step_id, said or "It said nothing.")
        how = "ran out of time" if code is None else "failed"
        raise GoalwardError(
            f"The work is done, but `git commit` {how}. Fix that and resume. {cut(said, 600)}"
        )

    async def _assessed(self, staging: Staging, tree: str) -> Delivery:
        goal, turn = self.goal, self.goal.last_turn
        assert turn, "only an assessed turn is committed"
        turns = self.resources.store.turns(stored_id(goal.id), goal.part.turns_before + 1)
        calls = [call for each in turns for call in each.tool_calls]
        redirected = (path for call in calls for path in _REDIRECT.findall(call.command or ""))
        named = Mentions(Path(goal.folder), calls).edited | workspace_paths(Path(goal.folder), redirected)
        notes = await asyncio.to_thread(read_notes, self.resources.state, Path(goal.folder))
        candidate = Candidate(
            staging.began_at,
            tree,
            turn.proof,
            goal.created_at,
            staging.left,
            set(await self.checkpoints.use(lambda ledger: ledger.paths())),
            named,
            apart=self.tick[:1] if self.tick else (),
            set_up_during=notes.set_up_during,
        )
        excused = {check.command for check in turn.checks if check.excused}
        spec = replace(goal.spec, checks=tuple(each for each in goal.spec.checks if each not in excused))
        inquiry = inquiry_of(replace(goal, spec=spec), self.resources, self.checkpoints)
        return await assess_commit(inquiry, candidate)

    def _closed(self, ledger: TaskLedger, code: int | None) -> list[str]:
        if code is None:
            return mend_after_hooks(ledger, Path(self.goal.folder))
        ledger.close_commit()
        return []

    def _tell(self, closed: "asyncio.Future[list[str]]") -> None:
        """Passes on the warnings from closing the commit. If closing failed, the next owner closes it."""
        for text in [] if closed.exception() else closed.result():
            self.warn(text)

    def _already_in(self, staging: Staging) -> events.Delivered:
        """The agent has committed it all, or Goalward had when its run was cut short."""
        staging.restage(staging.head)
        made = staging.committer.latest(staging.began_at, staging.paths) if staging.head else None
        return events.Delivered(self.step_id, made, warnings=_left_out(staging))

    def _staged(self, ledger: TaskLedger) -> tuple[Staging, str, bool]:
        goal, folder = self.goal, Path(self.goal.folder)
        committer = Committer(folder)
        committer.require_nothing_unfinished()
        began_at = goal.base_commit
        staging = Staging(committer, ledger.objects, head_commit(folder), began_at, self.resources.secrets)
        tree = self._fill(ledger, staging)
        is_new = tree != committer.parent_and_tree(staging.head)[1] if staging.head else bool(staging.paths)
        return staging, tree, is_new

    def _fill(self, ledger: TaskLedger, staging: Staging) -> str:
        staging.add(ledger.own_work(self.tick[0] if self.tick else None))
        if self.tick:
            staging.add_edit(*self.tick)
        return staging.prepare(self._index)

    async def _run_git(self, message: Path) -> int | None:
        resources, text = self.resources, scrubbed(message_of(self.goal, self._proof), self.resources.secrets)
        await asyncio.to_thread(message.write_bytes, text.encode(errors="replace"))
        file = "%GOALWARD_MESSAGE%" if shell_name() == "cmd" else "$GOALWARD_MESSAGE"
        env = {**resources.env, "GIT_INDEX_FILE": str(self._index), "GOALWARD_MESSAGE": str(message)}
        env |= await asyncio.to_thread(
            hooks_environment, worktree_at(resources.state, Path(self.goal.folder))
        )
        command = f'git commit --quiet --cleanup=whitespace --file "{file}"'
        seconds = resources.settings.goals.check_timeout
        # Gently, because a hook may have the user's unstaged work put aside.
        return await run_in_shell(
            command, Path(self.goal.folder), env, self._output.add, seconds, gently=True
        )

    def _settled(
        self, ledger: TaskLedger, staging: Staging, tree: str, code: int | None
    ) -> events.Result | None:
        """Deals with what `git commit` did. None if no commit was made, and trying again would not help."""
        goal, committer, assessment = self.goal, staging.committer, self.goal.assessment
        assert assessment, "the rules start this stage only for an assessment"
        head = head_commit(committer.folder)
        moved = head != staging.head
        parent, committed = committer.parent_and_tree(head) if head and moved else (None, None)
        made = head if moved and (code == 0 or committed == tree) else None
        touched = {file.path for file in ledger.files(since=assessment.tree, everyone=True)}
        first_try = goal.pending.hooked != goal.turn_count
        staged = (
            staging.added_by_hooks(tree, committed) if made and committed and committed != tree else set()
        )
        ledger.note_staged(staged, self._before_hooks)
        # A hook that refuses may have brought a file up to date, so that the next try passes.
        rewritten = not touched.isdisjoint(
            map(shown, staging.paths | staged) if made or not code else touched
        )
        overtaken = parent != staging.head if made else moved  # the user has committed meanwhile
        if overtaken or (rewritten and first_try):
            if made:
                committer.take_back(made, parent)
            return events.HookRewrote(self.step_id) if first_try else None
        if not made:
            return None
        if (rewritten or committed != tree) and self._fill(ledger, staging) != committed:
            committer.amend(self._index)  # a hook has staged what is not the agent's
            made = head_commit(committer.folder)
        warnings = _left_out(staging)
        if (
            self._proof
            and goal.last_turn
            and goal.last_turn.proof
            and self._proof.level != goal.last_turn.proof.level
        ):
            warnings += (f"The commit is not called proven. {self._proof.facts[0]}",)
        try:
            staging.restage(made)
        except GoalwardError as error:
            warnings += (f"The index is behind the commit. `git reset -q` mends that. {error}",)
        return events.Delivered(self.step_id, committer.latest(staging.head), ledger.tree(), warnings)


def _left_out(staging: Staging) -> tuple[str, ...]:
    by_reason: dict[str, list[str]] = {}
    for path, why in sorted(staging.left.items()):
        by_reason.setdefault(why, []).append(shown(path))
    return tuple(f"Left uncommitted, because {why}: {listed(paths)}." for why, paths in by_reason.items())
