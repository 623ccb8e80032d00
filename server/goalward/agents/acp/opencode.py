"""What opencode needs beyond the protocol.

It has no mode in which it asks, but takes permission rules, of which the last match wins. And it retries a
limited provider for ever, which only its log tells.
"""

import asyncio
import contextlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from goalward.agents.fields import Json, field

_ASKING_TOOLS = ("edit", "bash", "webfetch", "websearch")
LOG_FLAGS = ("--print-logs", "--log-level", "ERROR")
_PROVIDER_ERROR = re.compile(
    r'message="stream error" .*?session\.id=(?P<conversation>\S+) small=false '
    r'.*?error\.error="(?:AI_\w+: )?(?P<error>(?:[^"\\]|\\.)*+)'
)


def provider_error(log_line: str, conversation: str) -> str | None:
    """The provider's error in a log line. Errors of side calls, such as the one for a title, do not count."""
    found = _PROVIDER_ERROR.search(log_line)
    return found["error"].replace('\\"', '"') if found and found["conversation"] == conversation else None


async def asking_env(
    words: Sequence[str], folder: Path, env: Mapping[str, str], confine: Callable[[], None] | None = None
) -> dict[str, str]:
    """What to add to the environment of the command `words`."""
    launcher = words[: words.index("acp")] if "acp" in words else words
    own = await _own_rules(launcher, folder, env, confine)
    return {"OPENCODE_PERMISSION": json.dumps(asking_rules(own))}


def asking_rules(own: Json) -> Json:
    """The user's rules, and after them rules that ask about whatever those do not deny."""
    added: Json = {}
    for tool in _ASKING_TOOLS:
        patterns = {"*": "ask"}
        for name, rule in own.items():
            if fnmatchcase(tool, name):
                for pattern, action in (rule if isinstance(rule, dict) else {"*": rule}).items():
                    patterns.pop(pattern, None)
                    patterns[pattern] = "deny" if action == "deny" else "ask"
        # The `*` makes a new key. Under the tool's plain name, the rule would be merged into the user's and
        # would not come last.
        added[f"{tool}*"] = patterns
    # opencode does not pass on a subagent's permission requests, so a turn that used one would hang.
    return {**own, **added, "tas?": "deny", "goalward_goalward_*": "allow"}


async def _own_rules(
    launcher: Sequence[str], folder: Path, env: Mapping[str, str], confine: Callable[[], None] | None
) -> Json:
    pipes: dict[str, Any] = {"stdin": DEVNULL, "stdout": PIPE, "stderr": DEVNULL}
    process = await asyncio.create_subprocess_exec(
        *launcher, "debug", "config", cwd=folder, env=env, preexec_fn=confine, **pipes
    )
    try:
        output, _ = await process.communicate()
        rules = field(json.loads(output), "permission")
    except ValueError:
        return {}  # opencode will say what is wrong with its configuration when it starts
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    return rules if isinstance(rules, dict) else {}
