"""What the shell prints: lines for a person, or JSON Lines for a script."""

import io
import json
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from goalward.cli.printer import emit
from goalward.commands.request import Reply
from goalward.goal.messages import Message
from goalward.goal.state import Goal
from goalward.views.escape import for_reading, terminal
from goalward.views.remedies import for_a_shell

BAD_USAGE = 2
PAUSED = 3
LEFT = 130  # Ctrl-C in `attach`
EXIT_CODES = {"done": 0, "blocked": 4, "review": 5}

_ERASE_LINE = "\r\x1b[K"


def exit_code(goal: Goal | None) -> int:
    return EXIT_CODES.get(goal.status.kind, PAUSED) if goal else PAUSED


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._ticking = False
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")

    def record(self, record: dict[str, Any]) -> None:
        if self.as_json:
            emit(json.dumps(record))

    def line(self, text: str, **style: Any) -> None:
        if not self.as_json:
            self.tick("")
            emit(click.style(terminal(text), **style) if style else terminal(text), passing="dim" in style)

    def warn(self, warnings: Iterable[str | Message]) -> None:
        for warning in warnings:
            self.line(f"! {for_a_shell([Message.of(warning)])}", fg="yellow")

    def error(self, said: str | Message) -> None:
        self.tick("")
        emit(f"goalward: {terminal(for_a_shell([Message.of(said)]))}", err=True)
        self.record({"type": "error", "text": str(said)})

    def step(self, text: str) -> None:
        """Shows the progress of a long command. If the output is piped, this goes to standard error."""
        if sys.stdout.isatty() and not self.as_json:
            self.tick(f"{text}...")
        else:
            emit(f"{terminal(text)}...", err=True, passing=True)

    def tick(self, text: str) -> None:
        """A line that the next one overwrites. Only a terminal gets it."""
        if not self.as_json and sys.stdout.isatty() and (text or self._ticking):
            room = shutil.get_terminal_size().columns - 1
            line = terminal(" ".join(text.split()))
            # Half the room for text that may hold wide characters, so that the line never wraps.
            emit(
                _ERASE_LINE + click.style(line[: room if line.isascii() else room // 2], dim=True),
                nl=False,
                passing=True,
            )
            self._ticking = bool(text)

    def bell(self) -> None:
        """Only a terminal gets it, wherever the output goes."""
        if sys.stderr and sys.stderr.isatty():
            emit("\a", nl=False, err=True)

    def reply(self, name: str, reply: Reply) -> None:
        for record in reply.records:
            self.record(record)
        if (name == "rollback" or not reply.records) and reply.text != reply.status["line"]:
            self.record({"type": "message", "text": reply.text})
        self.record(reply.status)
        if name == "diff" and not self.as_json and not sys.stdout.isatty():
            emit(reply.text.encode(errors="replace"), nl=False)  # unescaped, for `git apply`
        else:
            text = for_a_shell(reply.lines, self.naming(reply.status))
            if name in ("show", "log") and sys.stdout.isatty():
                text = for_reading(text)
            self.line(text.rstrip("\n") or "The agent changed nothing.")
        if name == "diff" and reply.status["phase"] == "working":
            emit("goalward: A turn is running, and its changes are not included yet.", err=True)
        if name in ("status", "answer"):
            self.questions(reply.status)

    def questions(self, status: dict[str, Any], told: Collection[str] = ()) -> None:
        for question in (each for each in status["questions"] if each["id"] not in told):
            self.line(f"? {question['text']}", fg="yellow")
            choices = "|".join(question["choices"])
            self.line(f"  goalward answer {choices} {question['id']}{self.naming(status)}", dim=True)

    def naming(self, status: dict[str, Any]) -> str:
        """The `--goal` flag for a suggested command, if without it the command could reach another goal from
        this folder.
        """
        with suppress(OSError):  # the current folder may be gone by now
            if Path.cwd().resolve().is_relative_to(status["folder"]):
                return ""
        return f" --goal {status['id']}"
