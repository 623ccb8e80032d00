"""What a runner needs from the process that it runs in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from goalward.config.settings import Settings
from goalward.goal.state import Goal
from goalward.link.server import LinkServer
from goalward.ports import Activity, Agent, AgentListener, AgentSetup, BufferEdit, Model
from goalward.store.goals import GoalStore


class Host(Protocol):
    store: GoalStore
    link: LinkServer
    can_ask: bool  # whether the questions about a new goal will reach a person
    connect_patience: float | None  # how long a command waits for the agent to start

    def is_attended(self) -> bool:
        """Whether a person could answer a permission request now."""

    def settings(self, folder: Path) -> Settings: ...

    def choose_agent(self, command: str | None) -> str:
        """The agent for a new goal, given the user's choice or none."""

    def make_agent(self, agent: str, setup: AgentSetup, listener: AgentListener) -> Agent: ...

    def make_judge(
        self,
        agent: str,
        settings: Settings,
        goal_id: str,
        env: Mapping[str, str],
        agent_model: str | None = None,
    ) -> Model | None:
        """None with `provider: none`."""

    def secrets(self, settings: Settings) -> tuple[str, ...]: ...

    def unsaved_files(self) -> frozenset[Path]: ...

    def unsaved_edits(self) -> list[BufferEdit]: ...

    def other_folders(self, folder: Path) -> list[Path]:
        """Those that are open in the same editor, and have no running goal of their own."""

    def goal_changed(self, folder: Path, goal: Goal | None) -> None: ...

    def activity(self, folder: Path, activity: Activity) -> None: ...
