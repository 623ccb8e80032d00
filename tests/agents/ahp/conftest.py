import pytest

from goalward.agents.ahp.agent import HostAgent
from goalward.agents.ahp.discovery import HostFinder
from goalward.ports import AgentSetup
from tests.hooks.extension import Extension
from tests.support.agent_listener import RecordingListener
from tests.support.scripted_host import ScriptedHost
from tests.support.waiting import eventually


class ChatListener(RecordingListener):
    def __init__(self):
        super().__init__()
        self.stops = 0
        self.needs = []
        self.denial = None

    def needs_user(self, reason):
        self.needs.append(reason)

    def boundary_denial(self, call):
        return self.denial

    def stopped_by_user(self):
        self.stops += 1


@pytest.fixture(autouse=True)
def quick_cancels(monkeypatch):
    monkeypatch.setattr("goalward.agents.ahp.chat.RECANCEL_SECONDS", (0, 0))


@pytest.fixture
async def host():
    async with ScriptedHost() as host:
        yield host


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path.resolve() / "work"


@pytest.fixture
def listener():
    return ChatListener()


@pytest.fixture
async def make_agent(host, folder, listener):
    made = []

    def make(harness="", missed="", **setup):
        setup = AgentSetup(folder, "goal", **{"tools_command": ("tools",), **setup})
        made.append(HostAgent(HostFinder(host.setting), harness, setup, listener, missed))
        return made[-1]

    yield make
    for agent in made:
        await agent.close()


@pytest.fixture
async def agent(make_agent):
    agent = make_agent()
    await agent.connect()
    return agent


@pytest.fixture
async def chat(host, agent):
    """In the goal's first turn."""
    await agent.prompt("Turn 1.\n\nGoal: Fix it")
    return await host.prompted(1)


@pytest.fixture
async def open_window(host, folder, tmp_path):
    opened = []

    async def open_window(settings=None, **options):
        (home := tmp_path / "home").mkdir(exist_ok=True)
        opened.append(vscode := await Extension(home).launch())
        vscode.lsp.protocol.notify("goalward/vscode/options", vscode.options(**options))
        vscode.configure({"agent": {"host": host.setting}} if settings is None else settings)
        vscode.change_folders(added=[folder])
        await eventually(lambda: vscode.statuses, "a status")
        return vscode

    yield open_window
    for vscode in opened:
        await vscode.close()


@pytest.fixture
async def vscode(open_window, host):
    vscode = await open_window()
    await eventually(lambda: host.subscribers, "the server to watch the host")
    return vscode
