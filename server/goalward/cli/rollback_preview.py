"""Showing a rollback's plan first, at a terminal."""

import asyncio
from pathlib import Path

import click

from goalward.app import App
from goalward.cli.output import Output
from goalward.commands.request import Reply, Request
from goalward.commands.rollback_preview import CANCELLED, as_dry_run, confirmed, needs_preview
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.ports import Activity

PROMPT = "Roll back? Type y, n, or the numbers of the files to leave out"


def previewed(home: Home, request: Request, output: Output) -> Request:
    return (
        _asked_about(asyncio.run(_plan(home, request)), request, output)
        if needs_preview(request)
        else request
    )


async def _plan(home: Home, request: Request) -> Reply:
    app = App(home, _Unseen())
    try:
        return await app.execute(as_dry_run(request))
    finally:
        await app.close()


class _Unseen:
    def goal_changed(self, folder: Path, goal: Goal | None) -> None: ...

    def activity(self, folder: Path, activity: Activity) -> None: ...


def _asked_about(plan: Reply, request: Request, output: Output) -> Request:
    moves = [row for row in plan.records if row["action"] != "leave"]
    if not moves:
        return request
    for number, row in enumerate(moves, 1):
        colour = "red" if row["action"] == "delete" else None
        output.line(f"{number:>3}. {row['action']} {one_line(row['path'], 500)} ({row['reason']})", fg=colour)
    for row in plan.records:
        if row["action"] == "leave":
            output.line(f"     leave {one_line(row['path'], 500)} ({row['reason']})", dim=True)
    paths = {str(number): row["path"] for number, row in enumerate(moves, 1)}
    while True:
        try:
            words = click.prompt(PROMPT, default="n").lower().replace(",", " ").split()
        except click.Abort:
            words = ["n"]
        if words in (["n"], ["no"]):
            raise GoalwardError(CANCELLED)
        if words in (["y"], ["yes"]) or (words and set(words) <= paths.keys()):
            return confirmed(request, [paths[word] for word in words if word in paths])
