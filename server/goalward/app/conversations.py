"""A goal that works in Claude Code or Codex runs only in that conversation's own process."""

import asyncio
import os
from pathlib import Path
from typing import Any

from goalward.agents.hooks.plugin.hook import MARK, ask_owner, folder_of
from goalward.commands import arguments
from goalward.commands.request import Reply, Request
from goalward.config.home import Home
from goalward.config.keys import withheld
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal
from goalward.link.refusals import error_from
from goalward.store.codec import encode


def goes_to_conversation(state: Path, goal: Goal, request: Request) -> bool:
    """For a command that may start the goal again. While it runs, commands reach its owner anyway."""
    if request.name == "resume" and (request.options.agent or arguments.resume(request.text).agent):
        return False
    return not goal.running and Path(folder_of(str(state), goal.conversation or ""), MARK).exists()


async def hand_to_conversation(home: Home, goal: Goal, request: Request) -> Reply:
    """Raises GoalwardError as the command would."""
    conversation = goal.conversation or ""
    folder = folder_of(str(home.state), conversation)
    owner = [goal.agent.partition(":")[2], conversation, str(home.config_file), str(home.state)]
    body = {"request": encode(request)}
    answer: Any = await asyncio.to_thread(ask_owner, folder, body, owner, None, {**withheld, **os.environ})
    if answer is None or "systemMessage" in answer:
        raise GoalwardError(f"The goal's process could not take the command. See owner.log in {folder}.")
    if "refusal" in answer:
        raise error_from(answer)
    return Reply.from_json(answer)
