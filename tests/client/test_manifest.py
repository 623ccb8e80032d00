"""The extension's package.json repeats what the server declares. These tests keep the two the same."""

import json
import re
from functools import reduce
from pathlib import Path
from typing import get_args

from goalward import __version__
from goalward.agents.goal_tools import TOOLS
from goalward.commands.table import ALWAYS, COMMANDS
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.config.settings import Settings
from goalward.config.values import READERS
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Work
from goalward.views.headline import Result, headline

CLIENT = Path(__file__).parents[2] / "client-vscode"
MANIFEST = json.loads((CLIENT / "package.json").read_text(encoding="utf-8"))
CONTRIBUTES = MANIFEST["contributes"]
FILE_ONLY = {"notify"}
SETTINGS = {
    key.removeprefix("goalward."): setting
    for group in CONTRIBUTES["configuration"]
    for key, setting in group["properties"].items()
}


def test_the_version_is_the_servers():
    assert MANIFEST["version"] == __version__


def test_the_floor_is_the_api_that_the_extension_is_typed_against():
    """The compiler then refuses anything newer. Editors built on VS Code lag it by many releases."""
    assert MANIFEST["engines"]["vscode"] == "^" + MANIFEST["devDependencies"]["@types/vscode"]


def test_every_command_is_in_the_palette_when_it_applies():
    titles = {each["command"]: f"{each['category']}: {each['title']}" for each in CONTRIBUTES["commands"]}
    conditions = {each["command"]: each["when"] for each in CONTRIBUTES["menus"]["commandPalette"]}
    for name, command in COMMANDS.items():
        assert titles[f"goalward.{name}"] == f"Goal: {command.title}"
        condition = conditions.get(f"goalward.{name}", "")
        states = re.search(r"goalward\.states =~ /(.*?)/", condition)
        otherwise = set() if condition == "false" else ALWAYS
        assert (set(states[1].split("|")) if states else otherwise) == command.applies, name


def test_the_tools_are_the_servers():
    declared = {
        tool["name"]: {"description": tool["modelDescription"], "input_schema": tool["inputSchema"]}
        for tool in CONTRIBUTES["languageModelTools"]
    }
    assert declared == {f"goalward_{name}": tool for name, tool in TOOLS.items()}


def test_the_settings_are_those_of_the_configuration_file():
    assert SETTINGS.keys() == {*READERS, "editorModel", "server.path"} - FILE_ONLY


def test_the_defaults_and_choices_are_the_servers(tmp_path):
    home = Home(tmp_path / "config.yaml", tmp_path)

    def loaded(key, value):
        return load_settings(home, reduce(lambda inner, name: {name: inner}, key.split(".")[::-1], value))

    for key in READERS.keys() - FILE_ONLY:
        assert loaded(key, SETTINGS[key]["default"]) == Settings(), key
        choices = SETTINGS[key].get("enum", [])
        assert len({loaded(key, choice) for choice in choices}) == len(choices)


def test_only_limits_can_come_from_a_workspace():
    assert all(
        each.get("scope") == "machine" for key, each in SETTINGS.items() if not key.startswith("goals.")
    )


def test_the_extension_knows_the_headline_that_calls_for_the_user_and_every_result():
    asking = Goal("", "", GoalSpec(""), 0, "", work=Work(1, "working", 0, needs_user="Approve it."))
    summary, protocol = (
        (CLIENT / "src" / name).read_text("utf-8") for name in ("ui/summary.ts", "protocol.ts")
    )
    assert f'headline === "{headline(asking)}"' in summary
    assert f"type Result = {' | '.join(map(json.dumps, get_args(Result)))};" in protocol


def test_each_hook_has_its_windows_command_under_both_names():
    """The Local agent reads `windows`, and the Copilot runtime `powershell`."""
    events = json.loads((CLIENT / "plugin" / "hooks" / "hooks.json").read_text())["hooks"]
    hooks = [hook for groups in events.values() for group in groups for hook in group["hooks"]]
    assert hooks and all(hook["powershell"] == hook["windows"] != hook["command"] for hook in hooks)
