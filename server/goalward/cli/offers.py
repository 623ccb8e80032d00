"""Asking at a terminal, before turn 1, about the project's team file, its setup and its test command."""

import os
import sys
from contextlib import suppress

import click

from goalward.cli.terminal import reads_a_terminal
from goalward.commands.request import Request
from goalward.commands.starting import plan_start
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.goal.records import replace
from goalward.views.escape import terminal

_FOR_A_CHECK = {"yes": "[Y]es", "always": "[a]lways in this folder", "no": "[n]o"}
_FOR_SETUP = {"yes": "[Y]es", "no": "[n]o"}
_FOR_TRUST = {"no": "[N]o", "yes": "[y]es"}


def with_answers(home: Home, request: Request) -> Request:
    if not has_keyboard():
        return request
    max_turns = load_settings(home, {}).goals.max_turns
    while True:
        start = plan_start(request, home.state, max_turns, can_ask=True)
        if start.asks_trust:
            answer = start.team.content, ask(start.team.question(), _FOR_TRUST)
        elif start.setup_offer and request.options.makes_worktrees:
            answer = start.setup_offer.subject, ask(start.setup_offer.question(), _FOR_SETUP)
        elif offers := start.specified.checks:
            answer = offers[0], ask(f"Run `{offers[0]}` as a check after each turn?", _FOR_A_CHECK)
        else:
            return request
        options = replace(request.options, answers=(*request.options.answers, answer))
        request = replace(request, options=options)


def has_keyboard() -> bool:
    """False for a background job, which would be suspended if it read.

    Its questions are stored on the goal instead.
    """
    if not reads_a_terminal():
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # a terminal that does not control this process cannot suspend it
        return True


def ask(question: str, choices: dict[str, str]) -> str:
    """Enter alone takes the first choice, and the end of the input declines."""
    _show(click.style(f"? {terminal(question)}", fg="yellow") + "\n")
    while True:
        _show(f"  {', '.join(choices.values())}: ")
        # Unbuffered, so that a later answer that is typed ahead is not swallowed.
        with open(0, "rb", buffering=0, closefd=False) as keyboard:
            line = keyboard.readline()
        typed = line.decode(errors="replace").strip().lower() if line else "no"
        if choice := next((choice for choice in choices if choice.startswith(typed)), None):
            return choice


def _show(text: str) -> None:
    """If the output goes to a file, the question is written to the terminal too."""
    click.echo(text, nl=False, err=True)
    if not sys.stderr.isatty():
        with suppress(OSError):
            os.write(0, text.encode(errors="replace"))
