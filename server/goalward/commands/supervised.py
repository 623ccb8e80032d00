"""Refusing a command that comes from the shell of the goal's agent in Claude Code or Codex. Blocking."""

import os

from goalward.agents.hooks.plugin.shells import is_agents
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal

ONLY_THE_USER = "Only the user can change a goal, and this comes from the agent's or a check's process."


def refuse_its_agent(goal: Goal | None) -> None:
    if goal and goal.capabilities.adapter == "plugin" and is_agents(goal.conversation or "", os.getpid()):
        raise GoalwardError(ONLY_THE_USER)
