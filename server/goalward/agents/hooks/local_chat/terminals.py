"""The agent's background processes, found under the shells of its terminals."""

from collections.abc import Collection, Iterable

from goalward.agents.hooks.local_chat.window import Terminal
from goalward.goal.evidence import BackgroundProcess
from goalward.goal.records import replace
from goalward.processes.tree import descendants, describe


def running_in(terminals: Iterable[Terminal], commands: Collection[str]) -> list[BackgroundProcess]:
    """Blocks. A terminal does not name its chat, so the `commands` that this chat ran tell which are its."""
    found = []
    for terminal in terminals:
        if any(_may_be(terminal.command, command) for command in commands):
            for process in filter(None, map(describe, descendants(terminal.pid))):
                found.append(replace(process, output=process.output or terminal.output or None))
    return found


def _may_be(shown: str | None, asked: str) -> bool:
    """The editor may add to a command, or drop a leading `cd`."""
    if not shown:
        return True
    shown, asked = " ".join(shown.split()), " ".join(asked.split())
    return shown in asked or asked in shown
