"""One server for each kind of client serves all these tests, each of which opens a folder of its own."""

import asyncio
import contextlib

import pytest
import pytest_asyncio
from pygls.exceptions import JsonRpcException

from tests.lsp.project import Project
from tests.lsp.window import CLIENTS, Window
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def project(tmp_path):
    with ScriptedModel() as model:
        yield Project(tmp_path.resolve(), model)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_windows(tmp_path_factory):
    started = {}

    async def window(kind):
        if kind not in started:
            started[kind] = await Window(kind, tmp_path_factory.mktemp("home").resolve()).start()
        return started[kind]

    yield window
    await asyncio.gather(*(each.close() for each in started.values()))


def pytest_generate_tests(metafunc):
    """`window` is Neovim, unless the test has a `kind` parameter: then it is each client in turn."""
    if "kind" in metafunc.function.__code__.co_varnames[: metafunc.function.__code__.co_argcount]:
        metafunc.parametrize("kind", CLIENTS)


@pytest.fixture
def kind():
    return "neovim"


@pytest_asyncio.fixture(loop_scope="session")
async def window(shared_windows, kind, project):
    window = await shared_windows(kind)
    window.forget()
    window.configure(project.settings())
    window.change_folders(added=[project.folder])
    await window.reaches("none", project.folder)
    yield window
    with contextlib.suppress(JsonRpcException):
        await window.command("stop", {"folder": project.folder.as_uri()})
    for path in list(window.buffers):
        window.shut(path)
    window.change_folders(removed=[project.folder])
    await window.command("help")  # the answer comes after all that this test caused


@pytest_asyncio.fixture(loop_scope="session")
async def new_window(project):
    """Starts a server of the test's own."""
    started = []

    async def start(kind="neovim", *folders, home=None, name=None, **options):
        started.append(Window(kind, home or project.root / "home"))
        options = {"settings": project.settings(), **options}
        return await started[-1].start(*folders or [project.folder], options=options, name=name)

    yield start
    for window in started:
        await window.close()
