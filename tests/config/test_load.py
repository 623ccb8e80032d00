import re
import traceback
from pathlib import Path

import pytest
from msgspec import to_builtins

from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.config.settings import AgentSettings, GoalSettings, JudgeSettings, Settings
from goalward.config.values import JUDGE, READERS
from goalward.goal.errors import GoalwardError

CLEAN = """\
goals:
  max_turns: 8   # enough
  check_timeout: 2m
  retry_delay: 0
agent:
  command: my-agent --acp
  allow: [git status, "true"]
auxiliary:
  goal_judge:
    provider: custom
    model: "4.10"
    base_url: http://localhost:8000/v1
    api_key_env: LOCAL_KEY
"""
SETTINGS = Settings(
    GoalSettings(max_turns=8, check_timeout=120, retry_delay=0),
    AgentSettings("my-agent --acp", allow=("git status", "true")),
    JudgeSettings("custom", "4.10", "http://localhost:8000/v1", "LOCAL_KEY"),
)


@pytest.fixture
def load(tmp_path):
    def load(content=None, overrides=None):
        home = Home(tmp_path / "config.yaml", tmp_path)
        if content is not None:
            home.config_file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(home, overrides or {})

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\xa0"),
        "---\n" + CLEAN.replace("  ", "    ").rstrip(),
        CLEAN.replace('"', ""),
        CLEAN.replace("8 ", "'8' ").replace("2m", "120").replace("custom", "Custom"),
        CLEAN.replace("/v1", "/v1/chat/completions/").replace("LOCAL_KEY", "${LOCAL_KEY}"),
        CLEAN.replace('[git status, "true"]', "\n  - git status\n  - true"),
        CLEAN.replace("auxiliary:\n  goal_judge:", "auxiliary.goal_judge:"),
    ],
)
def test_the_file_as_people_save_it(load, content):
    assert load(content) == SETTINGS


@pytest.mark.parametrize(
    "content", [None, "", "# later\n", "---\n", "goals:\nagent: {}\nauxiliary:\n  goal_judge:\n"]
)
def test_nothing_set_gives_the_defaults(load, content):
    assert load(content) == Settings()


@pytest.mark.parametrize(
    ("content", "line", "fix"),
    [
        ("goals:\n  max_turn: 3", 2, 'Did you mean "max_turns"'),
        ("goals:\n  maxTurns: 3", 2, 'Did you mean "max_turns"'),
        ("goal:\n  max_turns: 3", 1, 'Did you mean "goals"'),
        ("goals:\nmax_turns: 3", 2, "indented under goals"),
        ("goals:\n  agent:\n    approve: all", 2, "not indented"),
        ("judge:\n  model: m", 1, '"goal_judge", indented under auxiliary'),
        ("agent:\n  colour: red", 2, "command, fallback, reviewer, approve, allow"),
        ("goals:\n  max_turns: 0", 2, "1 or more"),
        ("goals:\n  max_turns: true", 2, "whole number"),
        ("goals:\n  max_turns: [3]", 2, "not a list"),
        ("goals:\n  max_wait: 0", 2, "above 0"),
        ("goals:\n  retry_delay: -1", 2, "such as 90s"),
        ("agent:\n  approve: edit", 2, 'Did you mean "edits"'),
        ("agent:\n  allow: git status, git diff", 2, "in brackets"),
        ("agent:\n  allow: ['']", 2, "empty entry"),
        ("agent:\n  command:\n    name: x", 2, "indentation"),
        ("auxiliary:\n  goal_judge:\n    base_url: localhost:8000", 3, "full address"),
        ("goals:\n  max_turns: 3\n  max_turns: 4", 3, "set twice"),
        ("goals:\n  max_turns: 3\ngoals:\n  max_turns: 4", 4, "set twice"),
        ("goals:\n  max_turns:3", 1, "space after"),
        ("goals:\n  - max_turns: 3", 1, 'Remove the "-"'),
        ("just words", 1, "must hold keys"),
        ("goals: &a\n  goals: *a", 2, "not indented"),
        ("```yaml\ngoals:\n```", 1, "backtick"),
        ("goals:\n\tmax_turns: 3", 2, "Use spaces"),
        ("goals:\n  max_turns: 3\n    max_wait: 1h", 3, "indent"),
        ("agent:\n  allow: [a, b\n  approve: all", 2, "never closed"),
        ('agent:\n  command: "a\n\n', 2, "never closed"),
        ('agent:\n  command: "C:\\Users\\agent.exe"', 2, "single quotes"),
        ("goals:\n---\nagent:", 2, "second document"),
    ],
)
def test_a_mistake_is_reported_with_its_place_and_fix(load, tmp_path, content, line, fix):
    with pytest.raises(GoalwardError) as error:
        load(content)
    assert str(error.value).startswith(f"{tmp_path / 'config.yaml'}, line {line}: ")
    assert fix in str(error.value)


def test_every_mistake_is_reported_at_once(load):
    with pytest.raises(GoalwardError) as error:
        load("goals:\n  max_turn: 3\n  max_wait: soon", {"agent": {"approve": "never"}})
    assert len(str(error.value).splitlines()) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("[" * 5000, "too deeply"),
        (f"{JUDGE}.base_url: http://a", "custom"),
    ],
    ids=["encoding", "nesting", "no provider"],
)
def test_other_refusals(load, content, message):
    with pytest.raises(GoalwardError, match=message):
        load(content)


def test_a_file_that_would_be_overlooked_is_named(load, tmp_path):
    (tmp_path / "config.yml").write_text(CLEAN)
    with pytest.raises(GoalwardError, match="Rename it"):
        load()


@pytest.mark.parametrize(
    "line",
    [
        "api_key: KEY",
        "api_key_env: KEY",
        "provider: KEY",
        "timeout: KEY",
        "KEY:",
        "KEY",
        "base_url: https://me:KEY@example.com",
        "base_url: https://example.com?key=KEY",
        "model: 'KEY",
        "model: *KEY",
        "model: KEY: x",
    ],
)
def test_an_error_never_repeats_a_key(load, line):
    key = "sk-" + "7f3a9c2e" * 4
    with pytest.raises(GoalwardError) as error:
        load(f"auxiliary:\n  goal_judge:\n    {line.replace('KEY', key)}\n")
    assert key[3:11] not in "".join(traceback.format_exception(error.value))


def test_the_editor_overrides_only_what_it_sets(load):
    overrides = {"goals": {"max_turns": 3.0, "check_timeout": None}, "agent": {"command": "", "allow": []}}
    settings = load(CLEAN, overrides | {"auxiliary": None})
    assert (settings.goals.max_turns, settings.goals.check_timeout) == (3, 120)
    assert (settings.agent, settings.judge) == (AgentSettings("my-agent --acp"), SETTINGS.judge)


def test_another_provider_inherits_no_key_or_address(load):
    settings = load(CLEAN, {"auxiliary": {"goal_judge": {"provider": "openrouter", "model": "m"}}})
    assert settings.judge == JudgeSettings("openrouter", "m")


@pytest.mark.parametrize(
    "overrides",
    [
        {"goals": {"max_turns": True}},
        {"goals": {"max_turns": 2.5}},
        {"goals": 3},
        {"agent": {"allow": [1]}},
        {"x": 1},
    ],
)
def test_editor_settings_are_checked_alike(load, overrides):
    with pytest.raises(GoalwardError, match=r"^Editor settings"):
        load(CLEAN, overrides)


def test_the_manual_lists_every_setting_with_its_default(load):
    manual = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| `([\w.]+)` \| (?:`([^`]+)`|not set) \|", manual, re.M))
    top = to_builtins(Settings())
    sections = {"goals": top.pop("goals"), "agent": top.pop("agent"), JUDGE: top.pop("judge"), "": top}
    names = [f"{name}.{key}".lstrip(".") for name in sections for key in sections[name]]
    assert list(documented) == list(READERS) == names
    for name, default in documented.items():
        section, _, key = name.rpartition(".")
        assert (READERS[name](default) if default else None) == (
            None if sections[section][key] == () else sections[section][key]
        )
    for example in re.findall(r"```yaml\n(.*?)```", manual, re.S):
        assert load(example) != Settings()
