import shlex

import pytest

from goalward.agents.acp.known import recognise, resolve_agent
from goalward.agents.acp.opencode import asking_rules
from goalward.goal.errors import GoalwardError


@pytest.fixture
def install(tmp_path, monkeypatch):
    folder = tmp_path / "my programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.chdir(tmp_path)

    def install(name):
        (folder / name).touch(mode=0o755)
        return folder / name

    return install


@pytest.mark.parametrize(
    ("given", "command"),
    [
        (None, "codex-acp"),
        ("  ", "codex-acp"),
        (" Codex ", "codex-acp"),
        ("qwen", "qwen --acp"),
        ("vibe-acp", "vibe-acp"),
        ("qwen --acp -m 'big #1'", "qwen --acp -m 'big #1'"),
    ],
)
def test_names_and_commands(install, given, command):
    for program in ("qwen", "codex-acp", "vibe-acp"):
        install(program)
    assert resolve_agent(given) == command


def test_files_are_named_in_full(install, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    opencode = install("opencode")
    install("python")
    (tmp_path / "agent.py").touch()
    (tmp_path / "acp").touch()

    assert shlex.split(resolve_agent("'~/my programs/opencode'")) == [str(opencode), "acp"]
    assert shlex.split(resolve_agent(str(opencode))) == [str(opencode), "acp"]
    assert shlex.split(resolve_agent("python agent.py acp")) == ["python", str(tmp_path / "agent.py"), "acp"]


@pytest.mark.parametrize(
    ("given", "fix"),
    [
        (None, "No agent was found on PATH.*npm install -g opencode-ai"),
        ("claude", "npm install -g @agentclientprotocol/claude-agent-acp"),
        ("opencod", r"Name a known agent \(opencode, codex"),
        ("agent 'half", "cannot be read"),
    ],
)
def test_an_agent_that_is_not_there_names_the_fix(install, given, fix):
    with pytest.raises(GoalwardError, match=fix):
        resolve_agent(given)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx -y opencode-ai@1.19.5 acp", "opencode"),
        ("npx @agentclientprotocol/codex-acp@latest", "codex"),
        ("/opt/bin/gemini.cmd --acp", "gemini"),
        ("my-agent --model qwen --provider gemini", ""),
        ("my-agent qwen.json", ""),
    ],
)
def test_an_agent_is_recognised_by_its_program_or_package(command, name):
    assert recognise(command.split()).name == name


def test_opencode_asks_about_everything_that_its_user_has_not_denied():
    own = {"*": "allow", "bash": {"git *": "allow", "git push*": "deny"}, "edit": "deny", "read": "ask"}
    rules = asking_rules(own)

    assert list(rules.items())[: len(own)] == list(own.items())
    assert list(rules["bash*"].items()) == [("*", "ask"), ("git *", "ask"), ("git push*", "deny")]
    assert rules["edit*"] == {"*": "deny"}
