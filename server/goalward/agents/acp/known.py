"""The agents that Goalward knows by name, how they differ, and finding an agent's command."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Remedy


class Profile(Struct, frozen=True):
    """The defaults describe an agent that does just what the protocol says."""

    name: str = ""
    command: tuple[str, ...] = ()
    package: str = ""
    installer: str = "npm install -g"
    login: str = ""  # what the user does to log in
    asking_mode: str | None = None  # the session mode in which it asks before it acts
    tokens_cover: Literal["turn", "last_call", "each_call", "conversation"] = "turn"
    output_includes_thought: bool = False
    detaches_commands: bool = False  # it runs each command in a process session of its own
    probes: tuple[str, ...] = ()  # the arguments of commands that it runs for itself, during a turn


OPENCODE = Profile(
    "opencode",
    ("opencode", "acp"),
    "opencode-ai",
    login="Run `opencode auth login`",
    tokens_cover="last_call",
    detaches_commands=True,
)
KNOWN = (
    OPENCODE,
    Profile(
        "codex",
        ("codex-acp",),
        "@agentclientprotocol/codex-acp",
        login="Run `codex login`",
        asking_mode="read-only",
        output_includes_thought=True,
        detaches_commands=True,
    ),
    Profile(
        "claude",
        ("claude-agent-acp",),
        "@agentclientprotocol/claude-agent-acp",
        login="Run `claude` and type /login",
        asking_mode="default",
        probes=("auth status",),
    ),
    Profile(
        "gemini",
        ("gemini", "--acp"),
        "@google/gemini-cli",
        login="Run `gemini` and type /auth",
        asking_mode="default",
    ),
    Profile(
        "qwen",
        ("qwen", "--acp"),
        "@qwen-code/qwen-code",
        login="Run `qwen` and type /auth",
        asking_mode="default",
        tokens_cover="each_call",
        output_includes_thought=True,
        detaches_commands=True,
    ),
    Profile(
        "copilot",
        ("copilot", "--acp"),
        "@github/copilot",
        login="Run `copilot login`",
        tokens_cover="conversation",
        output_includes_thought=True,
    ),
    Profile(
        "vibe",
        ("vibe-acp",),
        "mistral-vibe",
        installer="uv tool install",
        login="Run `vibe --setup`",
        asking_mode="ask",
        tokens_cover="conversation",
        detaches_commands=True,
    ),
)
_NAMES = ", ".join(profile.name for profile in KNOWN)


def resolve_agent(name_or_command: str | None) -> str:
    """The agent's command line, as it is stored. With None, it is that of the first known agent on PATH."""
    given = (name_or_command or "").strip()
    # a path may have unquoted spaces
    words = [given] if os.sep in given and shutil.which(given) else split_command(given)
    if not words:
        found = next((profile for profile in KNOWN if shutil.which(profile.command[0])), None)
        if found is None:
            raise GoalwardError(
                f"No agent was found on PATH. Install one ({_NAMES}), for example with "
                f"`{OPENCODE.installer} {OPENCODE.package}`.",
                Remedy("give_agent_command"),
            )
        words = list(found.command)
    elif len(words) == 1:
        words = _completed(words[0])
    words = [_anchored(word) for word in words]
    find_program(words)
    return shlex.join(words)


def split_command(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError as error:
        raise GoalwardError(f"The agent's command cannot be read ({error}): {command}") from None


def find_program(words: Sequence[str]) -> str:
    if program := shutil.which(words[0]):
        return program
    profile = recognise(words[:1])
    fact = f"The agent's program `{words[0]}` was not found, or cannot be run."
    if profile.name:
        raise GoalwardError(f"{fact} Install it with `{profile.installer} {profile.package}`.")
    raise GoalwardError(fact, Remedy("name_agent", detail=_NAMES))


def recognise(words: Sequence[str]) -> Profile:
    """Finds the profile by a program or package in a command line (`npx opencode-ai@1 acp`), or by the name
    that an agent gives.
    """
    for place, word in enumerate(words):
        name = _bare_name(word)
        for profile in KNOWN:
            # A program's name counts only as the first word. Later, "gemini" may name another agent's model.
            if name == _bare_name(profile.package) or (place == 0 and name == profile.command[0]):
                return profile
    return Profile()


def short_name(command: str) -> str:
    """The agent's name, for text that must not show a command line."""
    words = split_command(command)
    return recognise(words).name or _bare_name(words[0])


def _bare_name(word: str) -> str:
    return Path(Path(word).name.partition("@")[0]).stem.lower()


def _completed(word: str) -> list[str]:
    """A known agent's name, or its program alone, lacks the arguments that make it speak ACP."""
    named = next((profile for profile in KNOWN if profile.name == word.lower()), None)
    return list(named.command) if named else [word, *recognise([word]).command[1:]]


def _anchored(word: str) -> str:
    """Files are named in full, because the agent also starts in other folders."""
    path = os.path.expanduser(word)  # noqa: PTH111 (Path would raise for an unknown user)
    looks_like_file = "/" in word or Path(word).suffix
    return str(Path(path).absolute()) if looks_like_file and os.path.isfile(path) else word  # noqa: PTH113
