"""One host serves every test of a module. Each test has a folder and a Goalward of its own."""

import pytest

from tests.e2e.host.shell import Shell
from tests.e2e.sandbox import clean_env
from tests.e2e.vscode import agent_host, code_server
from tests.support.scripted_model import Script, ScriptedModel, verdict


@pytest.fixture(scope="package")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.agent, shared_model.judge = Script("Nothing to do."), Script(verdict("done"))
    yield shared_model
    shared_model.agent.release_all()
    shared_model.judge.release_all()


@pytest.fixture(scope="module")
def other_harnesses():
    return False


@pytest.fixture(scope="module")
def host(shared_model, tmp_path_factory, other_harnesses):
    env = clean_env(tmp_path_factory.mktemp("editor"))
    env["VSCODE_AGENT_HOST_CONNECTION_TOKEN"] = agent_host.TOKEN
    with code_server.CodeServer(
        env, shared_model, extension=False, other_harnesses=other_harnesses
    ) as editor:
        yield editor.host


@pytest.fixture
def user(host):
    client = host.signed_in_client()
    yield client
    client.close()


@pytest.fixture
def shell(tmp_path, host, user, model):
    shell = Shell(tmp_path, host, model)
    yield shell
    for child in shell.children:
        child.kill()
        child.communicate()
