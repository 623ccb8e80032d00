"""What `merge` assesses: the commit that it makes of a worktree's work, and the merged result."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from goalward.assess import stages
from goalward.assess.delivery import Candidate, assess_commit
from goalward.assess.git_subject import GitSubject
from goalward.assess.stages import Inquiry, reading_of
from goalward.commands.team import team_of
from goalward.config.folder_notes import read_notes
from goalward.goal.assessment import Terms, conclude, describe_failure
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.state import Assessment, Done, Goal
from goalward.goal.text import listed
from goalward.ownership.owner import Owner
from goalward.ownership.proven_tree import ProvenTree
from goalward.plans.run import plan_of, tasks_of
from goalward.runner.resources import environment_of
from goalward.views.commit_message import message_of_uncommitted
from goalward.views.findings import finding_line
from goalward.workspace.git.checkout import head
from goalward.worktrees.own_commits import Ahead
from goalward.worktrees.records import Worktree
from goalward.worktrees.setup import forget_set_up, set_up
from goalward.worktrees.work import add_proof, commit_work

_MOST_FINDINGS = 10


class MergeAssessor(Struct, frozen=True):
    state: Path
    goal: Goal
    worktree: Worktree
    inquiry: Inquiry
    anyway: bool
    moved_on: bool  # the worktree is no longer as it was when the goal was done
    was_proven: bool

    @classmethod
    async def of(cls, owner: Owner, worktree: Worktree, *, anyway: bool) -> "MergeAssessor":
        """The checks are the goal's, those that a plan's tasks passed, and the team's."""
        runner, store = owner.require_runner(), owner.host.store
        goal, state = runner.goal, store.state
        tasks = tasks_of(goal)
        ends = {task.turns[-1] for task in tasks if task.status == "done" and task.proof} or {goal.turn_count}
        turns = [turn for turn in store.turns(goal.id) if turn.number in ends]
        team = (await asyncio.to_thread(team_of, state, worktree.workspace, goal.max_turns)).in_force
        of_tasks = (
            check.command for turn in turns for check in turn.checks if tasks and turn.outcome == "done"
        )
        spec = replace(
            goal.spec,
            checks=tuple(dict.fromkeys((*goal.spec.checks, *of_tasks, *team.checks))),
            setup=team.setup or goal.spec.setup,
        )
        cleared = (found.key for turn in turns for found in turn.findings if found.cleared)
        terms = Terms(spec, outputs=goal.outputs, accepted=(*goal.consent.findings, *cleared))
        inquiry = Inquiry(
            owner.folder,
            reading_of(GitSubject(owner.folder, worktree.base)),
            terms,
            owner.host.settings(owner.folder).goals,
            environment_of(state, goal),
            runner.secrets,
        )
        moved_on = await asyncio.to_thread(ProvenTree(state).has_moved_on, goal)
        proven = any(turn.proof and turn.proof.level == "proven" for turn in turns)
        return cls(state, goal, worktree, inquiry, anyway, moved_on, proven)

    async def commit_work(self, by_products: Collection[str]) -> None:
        """Commits the work.

        The proof is added only once the commit's own tree is assessed, so that a kill leaves no false claim.
        """
        goal, worktree = self.goal, self.worktree
        before = await asyncio.to_thread(head, worktree.top)
        await asyncio.to_thread(commit_work, worktree, message_of_uncommitted(goal), by_products)
        if self.moved_on or not isinstance(goal.status, Done):
            return
        tip = await asyncio.to_thread(head, worktree.top)
        claims = goal.last_turn if tip != before and not plan_of(goal) else None
        # Its hooks may have rewritten the work.
        rewritten = await asyncio.to_thread(ProvenTree(self.state).has_moved_on, goal)
        proof = claims.proof if claims and not rewritten else None
        notes = await asyncio.to_thread(read_notes, self.state, self.inquiry.folder)
        candidate = Candidate(worktree.base, tip, proof, goal.created_at, set_up_during=notes.set_up_during)
        delivery = await assess_commit(self.inquiry, candidate)
        if delivery.failure and not self.anyway:
            raise GoalwardError(
                f"Nothing was merged: git ignores {listed(delivery.lacking, 20)}, and without that the "
                f"{describe_failure(delivery.failure)}. Add what the work needs with `git add -f` in "
                f"{worktree.top}. Then merge again.",
                Remedy("merge_anyway", goal=goal.id, detail="leaves that behind"),
            )
        if delivery.proof:
            await asyncio.to_thread(add_proof, worktree, delivery.proof)

    async def assess_merged(self, ahead: Ahead, merged: str) -> Assessment:
        """Assesses the commit `merged`, which the worktree holds.

        Work that is unchanged since it was done needs only the checks.
        """
        folder, updated = self.inquiry.folder, merged != ahead.tip
        inquiry = replace(self.inquiry, reading=reading_of(GitSubject(folder, ahead.target, merged)))
        try:
            if updated:  # what came in may need the setup again
                await asyncio.to_thread(forget_set_up, self.state, folder)
            await set_up(self.state, folder, inquiry.terms.spec.setup, inquiry.check, then="merge again")
            return await (
                stages.assess(inquiry) if self._assesses_again else stages.checks(inquiry, Assessment())
            )
        finally:
            if updated:
                forget_set_up(self.state, folder)

    def require_still_done(self, assessment: Assessment) -> str:
        """Raises GoalwardError if changed work no longer counts as done, and otherwise returns a note for the
        user. The checks must have passed.
        """
        missed = assessment.measurement is not None and not assessment.measurement.met
        if not (self._assesses_again and (assessment.proof or missed)):
            return ""
        terms, lead = (
            self.inquiry.terms,
            "The worktree has changed since the goal was done, so it was assessed again",
        )
        if assessment.proof is None:
            problem = str(assessment.measurement)
        elif conclude(terms, assessment).outcome == "review":
            findings = terms.open(assessment.findings)[:_MOST_FINDINGS]
            problem = "\n".join(["It needs a review:", *map(finding_line, findings)])
        elif self.was_proven and assessment.proof.level != "proven":
            problem = f"It is no longer proven. {assessment.proof.facts[0]}"
        else:
            shown = f" {assessment.proof.summary}" if terms.spec.commands else ""
            return f"{lead}, without the judge.{shown}"
        raise GoalwardError(
            f"Nothing was merged. {lead}. {problem}",
            Remedy("return_to_goal", goal=self.goal.id),
            Remedy("merge_anyway", goal=self.goal.id, detail="takes it as it stands"),
        )

    @property
    def _assesses_again(self) -> bool:
        return self.moved_on and not self.anyway
