"""Pointing an editable install at a worktree or a copy, since by itself it leads to the user's folder."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

HOOKS = Path(__file__).parent / "hooks"
_REDIRECTS = "GOALWARD_REDIRECTS"
# Quoted text is matched only so that it is skipped. An argument, as in `grep PYTHONPATH=`, is no assignment.
_QUOTED_OR_ASSIGNMENT = re.compile(
    r"""'[^']*'|"[^"]*"|(?P<assignment>(?:^\s*|[;&|(\n] *|\b(?:env|export) +)(?:\w+=\S* +)*PYTHONPATH=)"""
)


def redirecting(env: Mapping[str, str], original: Path, stand_in: Path) -> dict[str, str]:
    """`env`, with which Python imports from `stand_in`. Earlier redirects apply first."""
    redirects = [*json.loads(env.get(_REDIRECTS, "[]")), [str(original), str(stand_in)]]
    search_path = os.pathsep.join(filter(None, [str(HOOKS), os.environ.get("PYTHONPATH")]))
    return {**env, _REDIRECTS: json.dumps(redirects), "PYTHONPATH": search_path}


def keeping_redirects(command: str, env: Mapping[str, str | None]) -> str:
    """Keeps the redirecting hook on the path of a command that sets its own PYTHONPATH."""
    if _REDIRECTS not in env:
        return command
    hooks = shlex.quote(str(HOOKS)) + os.pathsep
    return _QUOTED_OR_ASSIGNMENT.sub(lambda match: match[0] + hooks * bool(match["assignment"]), command)
