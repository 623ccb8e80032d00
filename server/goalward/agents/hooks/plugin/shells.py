"""Which processes an agent has started in Claude Code or Codex, going by their environments. Blocking."""

import shlex
from collections.abc import Mapping
from contextlib import suppress

from goalward.config.keys import known_keys
from goalward.goal.evidence import BackgroundProcess
from goalward.goal.records import replace
from goalward.goal.text import one_line
from goalward.processes.printed import redacted
from goalward.processes.tree import arguments_of, describe, environment_of, lineage, marked

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")
_CLOCK_SECONDS = 1.5  # how far off a start time can be


def is_agents(conversation: str, pid: int) -> bool:
    """Ancestors count, so unsetting a variable changes nothing."""
    return any(_is_shell_of(conversation, environment_of(each)) for each in lineage(pid))


def jobs_of(conversation: str, since: float) -> list[BackgroundProcess]:
    """What the agent started before that time is not the goal's."""
    everything = (process for name in _SESSION_VARIABLES for process in marked(conversation, name))
    found = (process for process in everything if process.started > since - _CLOCK_SECONDS)
    own = (process for process in found if _is_shell_of(conversation, environment_of(process.pid)))
    return [_as_asked(job) for job in map(describe, own) if job]


def _as_asked(job: BackgroundProcess) -> BackgroundProcess:
    """Claude Code puts a page of its own shell code before the command."""
    wrapped = " ".join(arguments_of(job.process.pid)).partition("; } && eval ")[2]
    with suppress(ValueError, IndexError):
        return replace(job, command=one_line(redacted(shlex.split(wrapped)[0], known_keys(None)), 500))
    return job


def _is_shell_of(conversation: str, env: Mapping[str, str]) -> bool:
    """Claude Code names the session to its hooks and servers too, but the project only to them."""
    claude, codex = map(env.get, _SESSION_VARIABLES)
    return codex == conversation or (claude == conversation and "CLAUDE_PROJECT_DIR" not in env)
