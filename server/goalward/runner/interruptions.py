"""Notices what no event announces: a stored stop, a spent time limit, a silent turn and a branch switch."""

import asyncio
import time
from pathlib import Path

from goalward.goal import events
from goalward.goal.quantities import format_duration
from goalward.goal.rules.limits import time_limit
from goalward.goal.state import Active, Waiting
from goalward.runner.context import RunContext
from goalward.workspace.git.branch import branches, current_branch

INTERVAL = 0.5


class Interruptions:
    def __init__(self, runner: RunContext) -> None:
        self._runner = runner
        self._folder = Path(runner.goal.folder)
        self._known_branches: frozenset[str] | None = None
        self._last_activity = time.monotonic()

    def heard(self) -> None:
        """The turn is alive."""
        self._last_activity = time.monotonic()
        self._runner.still_here()

    async def keep_watch(self) -> None:
        while True:
            await asyncio.sleep(INTERVAL)
            self._runner.still_here()
            self._runner.look_outside()
            self.follow_branch()
            self._mind_the_time()

    async def note_branches(self) -> None:
        """Any branch that appears after this is a new one, and takes the goal along."""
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
        else:
            reason = (
                f"The folder was switched from the goal's branch, {goal.branch}, to {branch or 'no branch'}."
            )
            self._runner.post(events.Stop("branch", reason))

    def _mind_the_time(self) -> None:
        runner = self._runner
        goal, patience = runner.goal, runner.resources.settings.goals.turn_timeout
        longest = goal.spec.limits.max_time
        if not self._stoppable():
            return
        # A turn that has ended is assessed in full, because `done` beats a limit.
        assessing = isinstance(goal.status, Active) and goal.assessment is not None and not goal.in_turn
        if longest and goal.time_used_at(time.time()) >= longest and not assessing:
            runner.post(events.Stop("time", time_limit(longest).reason))
        elif goal.in_turn and time.monotonic() - self._last_activity >= patience:
            runner.post(events.Stop("agent", f"The turn showed no activity for {format_duration(patience)}."))

    def _stoppable(self) -> bool:
        goal = self._runner.goal
        uncancelled_turn = goal.work is not None and goal.in_turn and not goal.work.cancelling
        return uncancelled_turn or isinstance(goal.status, Active | Waiting)
