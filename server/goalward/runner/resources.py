"""What a goal needs in order to run: its settings, agent and judge."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from msgspec.structs import asdict

from goalward.assess.redirect import redirecting
from goalward.config.settings import Settings
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.roster import Member
from goalward.goal.state import Goal, Policy
from goalward.link.endpoint import Endpoint
from goalward.models.agent import AgentModel
from goalward.ports import Agent, AgentListener, AgentSetup, Model, Renewable
from goalward.processes.tree import MARKER
from goalward.runner.host import Host
from goalward.worktrees.records import worktree_at


def policy_from(settings: Settings) -> Policy:
    shared = {
        name: value for name, value in asdict(settings.goals).items() if name in Policy.__struct_fields__
    }
    judged, agent = settings.judge.provider != "none", settings.agent
    return Policy(**shared, judged=judged, approve=agent.approve, allow=agent.allow)


def environment_of(state: Path, goal: Goal) -> dict[str, str]:
    """What the goal's checks and its agent get, beside the user's environment."""
    env, worktree = {MARKER: goal.id}, worktree_at(state, Path(goal.folder))
    return redirecting(env, Path(worktree.repository), worktree.top) if worktree else env


class RunResources:
    """Building one starts nothing. It raises GoalwardError if the goal cannot run in this process."""

    def __init__(
        self, host: Host, goal: Goal, listener: AgentListener, tools: Endpoint, before: Goal
    ) -> None:
        self._host = host
        self._goal = goal
        self._connecting: asyncio.Task[None] | None = None
        self.store, self.state = host.store, host.store.state
        self.env = environment_of(self.state, goal)
        self.settings = host.settings(Path(goal.folder))
        self.secrets = host.secrets(self.settings)
        self._judged_by = self._runs_on = (goal.agent, goal.model)
        self.judge = self._make_judge(self._judged_by, self.settings)
        self._judges = [self.judge]
        self._listener, self._tools = listener, tools
        self.agent = self._make_agent(goal, before)

    async def connect(self) -> None:
        """Raises if the agent fails soon enough. A later failure shows in the first turn."""
        self._connecting = asyncio.create_task(self.agent.connect())
        await asyncio.wait([self._connecting], timeout=self._host.connect_patience)
        if self._connecting.done():
            self._connecting.result()

    async def switch(self, goal: Goal, before: Goal) -> None:
        """Switches to this goal's agent, model and conversation, between turns.

        On failure, nothing changes.
        """
        await self.connected()
        judge = self._make_judge((goal.agent, goal.model), self.settings)
        self._judges.append(judge)
        old, self.agent = self.agent, self._make_agent(goal, before)
        try:
            await self.connect()
            self._goal, self.judge = goal, judge
            self._judged_by = self._runs_on = (goal.agent, goal.model)
        except BaseException:
            old, self.agent = self.agent, old
            raise
        finally:
            await old.close()

    async def ready_for(self, goal: Goal, *, fresh: bool) -> None:
        """The next prompt goes to the goal's working agent and model. If `fresh`, in a new conversation."""
        wanted = (goal.agent, goal.working_model)
        same = wanted == self._runs_on
        if same and not fresh:
            return
        # Reuse the agent's process only for a new task. Otherwise the new conversation may be due to a fault
        # in it.
        begins_task = goal.part.name and goal.turn_count == goal.part.turns_before
        if same and begins_task and isinstance(self.agent, Renewable) and await self.agent.begin_again():
            return
        await self.agent.close()
        after = replace(goal, model=goal.working_model, conversation=None if fresh else goal.conversation)
        before = replace(goal, agent=self._runs_on[0], model=self._runs_on[1])
        self.agent, self._runs_on = self._make_agent(after, before), wanted

    def ready_to_judge(self, goal: Goal) -> Member | None:
        """Where the agent is also the judge, moves the judge to the current fallback, and returns that
        member.
        """
        if not isinstance(self.judge, AgentModel):
            return None
        if goal.judging_agent != self._judged_by:
            self.judge = self._make_judge(goal.judging_agent, self.settings)
            self._judged_by = goal.judging_agent
        return goal.roster.find(self._judged_by) if goal.roster.has_fallback else None

    async def connected(self) -> None:
        if self._connecting:
            with suppress(GoalwardError):
                await asyncio.shield(self._connecting)

    def reload_settings(self) -> None:
        """Reads the settings again.

        A replaced judge may still be answering, so it is closed only at the end.
        """
        settings = self._host.settings(Path(self._goal.folder))
        secrets = self._host.secrets(settings)
        if (settings.judge, secrets) != (self.settings.judge, self.secrets):
            self.judge = self._make_judge(self._judged_by, settings)
            self._judges.append(self.judge)
        self.settings, self.secrets = settings, secrets

    async def close(self) -> None:
        if self._connecting:
            self._connecting.cancel()
            await asyncio.gather(self._connecting, return_exceptions=True)
        await asyncio.gather(self.agent.close(), *(judge.close() for judge in self._judges if judge))

    def _make_judge(self, by: tuple[str, str | None], settings: Settings) -> Model | None:
        agent, model = by
        return self._host.make_judge(agent, settings, self._goal.id, self.env, model)

    def _make_agent(self, goal: Goal, before: Goal) -> Agent:
        """`before` is the goal as it is stored, with the conversation that may be about to be left."""
        same = (goal.agent, goal.model) == (before.agent, before.model)
        setup = AgentSetup(
            Path(goal.folder),
            goal.id,
            goal.conversation,
            self.env,
            # -P: a workspace file must not be able to pose as one of our modules.
            tools_command=(sys.executable, "-P", "-m", "goalward.tools"),
            tools_env={
                "GOALWARD_TOOLS_PORT": str(self._tools.port),
                "GOALWARD_TOOLS_TOKEN": self._tools.token,
            },
            cost=goal.conversation_cost if goal.conversation else 0.0,
            model=goal.model,
            follows=before.conversation if same and not goal.conversation else None,
        )
        return self._host.make_agent(goal.agent, setup, self._listener)
