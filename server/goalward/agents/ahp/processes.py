"""The host starts the agent's processes, so they carry its markers and not the goal's."""

from collections.abc import Iterable

from goalward.agents.fields import text
from goalward.goal.evidence import BackgroundProcess
from goalward.processes.tree import describe, marked

_COPILOT_MARKER = "COPILOT_AGENT_SESSION_ID"


def runtime_session(action: object) -> str:
    """The Copilot runtime's own id for the chat. It differs from the host's, and only usage tells it."""
    return text(action, "usage", "_meta", "vscode.modelCall", "sdkSessionId")


def background_jobs(runtime_sessions: Iterable[str]) -> list[BackgroundProcess]:
    """Blocks. The script with which the runtime supervises a detached command is left out."""
    found = (describe(process) for each in runtime_sessions for process in marked(each, _COPILOT_MARKER))
    return [job for job in found if job and "__copilot_" not in job.command]
