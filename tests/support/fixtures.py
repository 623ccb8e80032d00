import pytest

from tests.support.driver import Driver
from tests.support.project import KEY, Project
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_JUDGE_KEY", KEY)
    with ScriptedModel() as model:
        project = Project(tmp_path, model)
        yield project
        project.close()


@pytest.fixture
async def loop(project):
    driver = Driver(project)
    yield driver
    await driver.app.close()
