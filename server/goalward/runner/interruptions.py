"""Notices what no event announces: a stored stop, a spent time limit, a silent turn and a branch switch."""

import asyncio
import re
import time
from pathlib import Path

from goalward.goal import events
from goalward.goal.quantities import format_duration
from goalward.goal.rules.limits import time_limit
from goalward.goal.state import Active, Goal, Waiting
from goalward.runner.context import RunContext
from goalward.workspace.git.branch import branches, current_branch

INTERVAL = 0.5
_SWITCH = re.compile(r"\b(git|gh pr)\b[^;&|]{0,200}\b(checkout|switch)\b")


class Interruptions:
    def __init__(self, runner: RunContext) -> None:
        self._runner = runner
        self._folder = Path(runner.goal.folder)
        self._known_branches: frozenset[str] | None = None
        self._agent_switches = False  # whether the agent has run a branch switch in this turn
        self._last_activity = time.monotonic()

    def heard(self) -> None:
        """Notes a sign of life from the turn."""
        self._last_activity = time.monotonic()
        self._runner.still_here()

    def agent_runs(self, command: str) -> None:
        self._agent_switches = self._agent_switches or bool(_SWITCH.search(command))

    async def keep_watch(self) -> None:
        while True:
            await asyncio.sleep(INTERVAL)
            self._runner.still_here()
            self._runner.look_outside()
            self.follow_branch()
            self._mind_the_time()

    async def note_branches(self) -> None:
        """Remembers the branches. If the folder switches to one that is made after this, the goal follows."""
        self._agent_switches = False
        self._known_branches = await asyncio.to_thread(branches, self._folder)

    def follow_branch(self) -> None:
        goal = self._runner.goal
        branch = current_branch(self._folder)
        if branch == goal.branch or self._known_branches is None or not self._stoppable():
            return
        if branch is None and goal.in_turn:
            return  # the agent may be looking at an old commit, and come back
        if branch is not None and (goal.branch is None or branch not in self._known_branches):
            self._known_branches |= {branch}
            self._runner.post(events.BranchChanged(branch))
        elif branch is None or not self._agent_went_to(branch):
            left = (
                f"The folder was switched from the goal's branch, {goal.branch}, to {branch or 'no branch'}."
            )
            self._runner.post(events.Stop("branch", f"{left} Switch back, then resume."))
        elif re.search(rf"(?<![\w-]){re.escape(branch)}(?![\w/-])", "\n".join(goal.spec.criteria().values())):
            self._runner.post(events.BranchChanged(branch))  # as the goal asks
        else:
            left = f"The agent switched from the goal's branch, {goal.branch}, to {branch}."
            self._runner.post(
                events.Stop("branch", f"{left} Resume to go on there, or switch back first.", branch)
            )

    def _agent_went_to(self, branch: str) -> bool:
        """Whether the agent made the switch. False if another goal is in progress on that branch."""
        other = self._runner.host.store.latest(self._folder, branch)
        return self._agent_switches and self._runner.goal.in_turn and (other is None or other.finished)

    def _mind_the_time(self) -> None:
        runner = self._runner
        goal, patience = runner.own_goal, runner.resources.settings.goals.turn_timeout
        if not self._stoppable():
            return
        # A turn that has ended is assessed in full, because `done` beats a limit.
        assessing = isinstance(goal.status, Active) and goal.assessment is not None and not goal.in_turn
        assessing = (assessing and not goal.with_reviewer) or bool(goal.work and goal.work.asks_claim)
        if (longest := _time_spent(runner.goal) or _time_spent(goal)) and not assessing:
            runner.post(events.Stop("time", time_limit(longest).reason))
        elif goal.waits_for_user:
            self._last_activity = time.monotonic()
        elif goal.work and goal.work.cancelling:
            return
        elif goal.in_turn and time.monotonic() - self._last_activity >= patience:
            runner.post(events.Stop("agent", f"The turn showed no activity for {format_duration(patience)}."))

    def _stoppable(self) -> bool:
        goal = self._runner.goal
        uncancelled_turn = goal.work is not None and goal.in_turn and not goal.work.cancelling
        return uncancelled_turn or isinstance(goal.status, Active | Waiting)


def _time_spent(goal: Goal) -> float | None:
    """The goal's time limit if it has been reached, or else None."""
    longest = goal.spec.limits.max_time
    return longest if longest and goal.time_used_at(time.time()) >= longest else None
