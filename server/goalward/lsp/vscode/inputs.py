"""What the extension's pickers list, and what is wrong with the text in its input boxes."""

import asyncio
import shutil
from collections.abc import Callable
from typing import Any

from goalward.agents.acp.known import KNOWN, resolve_agent
from goalward.commands.request import Request
from goalward.commands.specifying import specify
from goalward.goal.errors import GoalwardError
from goalward.lsp.client import Client
from goalward.lsp.folders import Folders
from goalward.lsp.vscode.window import PREFIX


def serve_inputs(client: Client, folders: Folders) -> None:
    async def check_goal(params: dict[str, Any]) -> dict[str, str]:
        request = Request("set", params["text"], folders.named(params["folder"]))
        return await _problems(lambda: " ".join(specify(request)[1]).removeprefix("Line 1: "))

    async def check_agent(params: dict[str, Any]) -> dict[str, str]:
        return await _problems(lambda: resolve_agent(params["text"]) and "")

    client.on(PREFIX + "checkGoal", check_goal)
    client.on(PREFIX + "checkAgent", check_agent)
    client.on(PREFIX + "agents", _agents)


async def _problems(warnings: Callable[[], str]) -> dict[str, str]:
    try:
        return {"warning": await asyncio.to_thread(warnings)}
    except GoalwardError as error:
        return {"error": str(error)}


def _agents(_: object) -> list[dict[str, str | None]]:
    return [
        {
            "name": agent.name,
            "program": shutil.which(agent.command[0]),
            "install": f"{agent.installer} {agent.package}",
        }
        for agent in KNOWN
    ]
