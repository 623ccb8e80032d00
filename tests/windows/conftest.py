import os

import pytest

from goalward.processes.tree import end_processes, marked
from tests.support.fixtures import loop
from tests.support.project import KEY, Project
from tests.support.scripted_agent import verdict
from tests.support.scripted_model import ScriptedModel
from tests.windows.programs import AGENT_AS_JUDGE

__all__ = ["loop"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Under a name that no old code page holds, and with git set up as its installer does."""
    settings = tmp_path / "gitconfig"
    settings.write_text("[core]\nautocrlf = true\n[user]\nname = Test\nemail = test@example.invalid\n")
    for name, value in {"TEST_JUDGE_KEY": KEY, "GIT_CONFIG_GLOBAL": settings}.items():
        monkeypatch.setitem(os.environ, name, str(value))
    with ScriptedModel() as model:
        project = Project(tmp_path / "Мой 例 work", model)
        project.configure(AGENT_AS_JUDGE)
        project.agent.judge(verdict("done"))
        yield project
        project.close()
        end_processes(marked(str(project.home.state), "GOALWARD_HOME"))
