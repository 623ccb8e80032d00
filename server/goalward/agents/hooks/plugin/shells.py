"""Which processes an agent has started in Claude Code or Codex, going by their environments. Blocking."""

from collections.abc import Mapping

from goalward.goal.evidence import BackgroundProcess
from goalward.processes.tree import describe, environment_of, lineage, marked

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")


def is_agents(conversation: str, pid: int) -> bool:
    """Ancestors count, so unsetting a variable changes nothing."""
    return any(_is_shell_of(conversation, environment_of(each)) for each in lineage(pid))


def jobs_of(conversation: str) -> list[BackgroundProcess]:
    found = (process for name in _SESSION_VARIABLES for process in marked(conversation, name))
    own = (process for process in found if _is_shell_of(conversation, environment_of(process.pid)))
    return list(filter(None, map(describe, own)))


def _is_shell_of(conversation: str, env: Mapping[str, str]) -> bool:
    """Claude Code names the session to its hooks and servers too, but the project only to them."""
    claude, codex = map(env.get, _SESSION_VARIABLES)
    return codex == conversation or (claude == conversation and "CLAUDE_PROJECT_DIR" not in env)
