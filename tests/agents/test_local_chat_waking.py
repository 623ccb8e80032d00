"""The editor tells a Local chat that a terminal's job has ended, so Goalward must leave it room to."""

import os
import subprocess
from unittest.mock import AsyncMock, Mock

from goalward.agents.call_endings import CallEnding
from goalward.agents.hooks.chats import Chats
from goalward.agents.hooks.local_chat.agent import ChatAgent
from goalward.agents.hooks.local_chat.window import Terminal
from goalward.agents.hooks.request import RequestState
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolCall
from tests.support.waiting import eventually


async def agent_with_a_terminal():
    window = AsyncMock()
    window.terminals.return_value = [Terminal(os.getpid(), "cat", "")]
    window.send.return_value = RequestState("cancelled")
    agent = ChatAgent(window, Chats(), Mock(conversation="chat"), Mock(boundary_denial=lambda _: None))
    await agent.tool_called(HookCall("1", ToolCall("execute", "cat", command="cat"), CallEnding()))
    return agent, window


async def test_a_job_that_ended_holds_back_the_call_though_the_jobs_were_listed_again():
    (waited, its_window), (other, other_window) = await agent_with_a_terminal(), await agent_with_a_terminal()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as job:
        assert job.pid in [each.process.pid for each in await waited.processes()]
    assert job.pid not in [each.process.pid for each in await waited.processes()]

    await waited.prompt("Go on")
    await other.prompt("Go on")
    await eventually(lambda: other_window.send.called, "the call to a chat that had no job")
    assert not its_window.send.called
    await waited.close()
    await other.close()
