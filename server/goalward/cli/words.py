"""Tells a goal's words from a mistyped flag, which must not become part of a goal that then runs."""

import re
from collections.abc import Sequence

import click

from goalward.goal.spelling import nearest

_FLAG = re.compile(r"(?P<name>(?:--?|[—–]-?)[A-Za-z][\w-]*)(?:=.*)?", re.DOTALL)
_AS_TEXT = "To make it part of the goal, quote the whole text, or put it after --."


class GoalCommand(click.Command):
    """`run` or `draft`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_text = len(args) - args.index("--") - 1 if "--" in args else 0
        rest = super().parse_args(ctx, args)
        words = ctx.params.get("words") or ()
        if not ctx.resilient_parsing and words != ("-h",):
            _refuse_flags(ctx, words[: len(words) - as_text])
        return rest


def _refuse_flags(ctx: click.Context, words: Sequence[str]) -> None:
    names = (flag["name"] for flag in map(_FLAG.fullmatch, words) if flag)
    if not (name := next((name for name in names if not _is_text(name, words, ctx.command)), None)):
        return
    shell = ctx.find_root().command
    commands = shell.commands.values() if isinstance(shell, click.Group) else ()
    if takers := [f"`{each.name}`" for each in commands if not each.hidden and name in _flags(each)]:
        advice = f"is for {' and '.join(takers)} only."
    elif meant := nearest(name, _flags(ctx.command), slips=1 + (len(name) > 7)):
        advice = f"is not a flag. Did you mean {meant}?"
    else:
        advice = "is not a flag."
    raise click.UsageError(f"{name} {advice} {_AS_TEXT}", ctx)


def _is_text(name: str, words: Sequence[str], command: click.Command) -> bool:
    """Goalward has no short flags, so one in a loose sentence is another program's: `run make -k work`."""
    loose = name != words[0] and not any(" " in word for word in words)
    return loose and bool(re.match(r"-\w", name)) and not (len(name) > 3 and nearest(name, _flags(command)))


def _flags(command: click.Command) -> list[str]:
    return [name for param in command.params if isinstance(param, click.Option) for name in param.opts]
