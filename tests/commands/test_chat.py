import pytest

from goalward.commands import reading
from goalward.commands.arguments import WaitArguments, wait
from goalward.commands.changing import HANDLERS
from goalward.commands.chat import read_chat, read_message
from goalward.commands.request import Request
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("/goal", ("status", "")),
        ("/goal  Clear ", ("clear", "")),
        ("/goal clear --purge", ("clear", "--purge")),
        ("/goal resume --tokens 9k", ("resume", "--tokens 9k")),
        ("/goal wait 123 the build", ("wait", "123 the build")),
        ("/goal answer revert q2", ("answer", "revert q2")),
        ("/goal set pause", ("set", "pause")),
        ("/goal say stop", ("say", "stop")),
        ("/subgoal remove 2", ("subgoal", "remove 2")),
        ("/goal continue", ("resume", "")),
        ("/Goalward continue --tokens 9k", ("resume", "--tokens 9k")),
        ("/goalward continue the port", ("set", "continue the port")),
        ("/goalward stop now", ("stop", "")),
        ("/goalward Please stop the goal!", ("stop", "")),
        ("/goalward continue please", ("resume", "")),
        ("/goalward ok, keep going", ("resume", "")),
        ("/goalward pause for now, thanks", ("pause", "")),
        ("/goalward clear it", ("set", "clear it")),
        ("/goalpost", None),
        ("what is the /goal", None),
    ],
)
def test_commands(line, command):
    assert read_chat(line) == command


@pytest.mark.parametrize(
    "text",
    [
        "clear the cache on logout",
        "stop the leak",
        "resume uploads after a crash",
        "wait for the lock in worker.py",
        "answer the open tickets",
        "diff two configs",
        "status\ncheck: true",
        "/api/login returns 500",
        "refactor",
    ],
)
def test_a_control_word_followed_by_other_words_is_a_goal(text):
    assert read_chat(f"/goal {text}") == ("set", text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stauts", "/goal status"),
        ("yes", "answer yes.*/goalward replace"),
        ("wait", "Usage: wait"),
        ("resume --tokens lots", "lots"),
        ("clear --prge", "Usage"),
    ],
)
def test_slips_are_refused(text, message):
    with pytest.raises(GoalwardError, match=message):
        read_chat(f"/goal {text}")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("--for=5m", WaitArguments(seconds=300)),
        ('--until "gh pr checks"', WaitArguments(command="gh pr checks")),
        ("--until test -e 'a b'", WaitArguments(command="test -e 'a b'")),
    ],
)
def test_wait_arguments(text, meaning):
    assert wait(text) == meaning


@pytest.mark.parametrize(
    ("message", "commands", "rest"),
    [
        ("/goal pause\n\nI need this", [("pause", "")], "I need this"),
        ("One\r\n/goalward stop \r\nTwo", [("stop", "")], "One\nTwo"),
        ("/goal status\n\n/goal pause", [("status", ""), ("pause", "")], ""),
        (
            "/subgoal the docs\nand the site\n\n/goal pause",
            [("subgoal", "the docs\nand the site"), ("pause", "")],
            "",
        ),
        ("Use tabs\n\n/subgoal the docs", [("subgoal", "the docs")], "Use tabs"),
        ("Document this:\n```\n/goal clear\n```", [], "Document this:\n```\n/goal clear\n```"),
        ("Document this:\n/goal Fix it", [], "Document this:\n/goal Fix it"),
    ],
)
def test_messages_that_an_editor_has_joined(message, commands, rest):
    assert read_message(message, in_goal=True) == (commands, rest)


def test_every_command_is_carried_out_somewhere(tmp_path):
    readers = {name for name in COMMANDS if reading.only_reads(Request(name, "", tmp_path))}
    assert readers | set(HANDLERS) | {"doctor", "plan"} == set(COMMANDS)


def test_a_lone_word_for_a_command_sets_no_goal():
    lines = ("/goal cancel", "/goal list", "/goal list the orders by date")
    assert [read_chat(line)[0] for line in lines] == ["stop", "list", "set"]
