"""One server serves all these tests, each of which opens a folder of its own."""

import pytest
import pytest_asyncio

from tests.hooks.extension import Chat, Extension


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_extension(tmp_path_factory):
    extension = await Extension(tmp_path_factory.mktemp("home").resolve()).launch()
    yield extension
    await extension.close()


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve()


@pytest_asyncio.fixture(loop_scope="session")
async def vscode(shared_extension, folder):
    vscode = shared_extension
    vscode.reset()
    vscode.configure({"goals": {"retry_delay": "0s"}})
    vscode.lsp.protocol.notify("goalward/vscode/options", vscode.options())
    vscode.change_folders(added=[folder])
    await vscode.reaches("none", folder)
    yield vscode
    vscode.change_folders(removed=[folder])
    await vscode.command("help")  # the answer comes after all that this test caused


@pytest.fixture
def chat(vscode):
    return Chat(vscode)
