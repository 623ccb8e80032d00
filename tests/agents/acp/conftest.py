import uuid

import pytest

from goalward.agents.acp.agent import AcpAgent
from goalward.ports import AgentSetup
from goalward.processes.tree import MARKER, sweep
from tests.support.agent_listener import RecordingListener
from tests.support.scripted_agent import ScriptedAgent


class Rig:
    """An AcpAgent, the scripted process behind it, and what it reports."""

    def __init__(self, root):
        self.folder = root / "workspace"
        self.folder.mkdir()
        self.goal_id = uuid.uuid4().hex
        self.env = {MARKER: self.goal_id}
        self.script = ScriptedAgent(root / "agent")
        self.heard = RecordingListener()
        self.agent = self.make()

    def make(self, command=None, **setup):
        setup = AgentSetup(self.folder, self.goal_id, env=self.env, **setup)
        return AcpAgent(command or self.script.command, setup, self.heard)

    async def restart(self, command=None, **setup):
        await self.agent.close()
        self.agent = self.make(command, **setup)

    async def turn(self, *actions):
        self.script.play(actions)
        number = len(self.heard.attempts) + 1
        await self.agent.prompt("Go on.")
        return await self.heard.attempt(number)


@pytest.fixture
async def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    await rig.agent.close()
    sweep(rig.goal_id)
