"""Every setting, with its default. Durations are in seconds."""

from typing import Literal

from msgspec import Struct

Provider = Literal["openai", "openrouter", "ollama", "custom", "editor", "agent", "none"]


class GoalSettings(Struct, frozen=True):
    max_turns: int = 20
    stall_turns: int = 2
    min_progress_tokens: int = 50
    check_timeout: float = 600.0
    slow_check: float = 60.0
    turn_timeout: float = 1800.0
    answer_timeout: float = 180.0
    max_wait: float = 3600.0
    retry_delay: float = 5.0
    on_user_message: Literal["continue", "pause"] = "continue"
    prove: bool = False
    review: Literal["normal", "strict"] = "normal"
    evidence_chars: int = 60_000
    checkpoint_megabytes: int = 500


class AgentSettings(Struct, frozen=True):
    command: str | None = None  # None: the editor's chat, else the first known agent on PATH
    fallback: tuple[str, ...] = ()
    reviewer: str | None = None
    approve: Literal["ask", "edits", "all"] = "edits"
    allow: tuple[str, ...] = ()
    host: str | None = None  # the address of VS Code's Agent Host. None: as the editor publishes it


class JudgeSettings(Struct, frozen=True):
    provider: Provider | None = None  # None: the editor's model, else the agent
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    timeout: float = 180.0


class Settings(Struct, frozen=True):
    goals: GoalSettings = GoalSettings()
    agent: AgentSettings = AgentSettings()
    judge: JudgeSettings = JudgeSettings()  # `auxiliary.goal_judge` in the file
    notify: str | None = None  # a shell command. Only the user's file can set it
