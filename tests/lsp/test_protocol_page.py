"""docs/protocol.md names everything that a client can meet."""

import re
from pathlib import Path

from goalward.commands.table import COMMANDS
from goalward.goal.spec import GoalSpec
from goalward.goal.state import CHOICES, Goal, Turn
from goalward.lsp.arguments import KEYS
from goalward.views.status import status_object, turn_object

PAGE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")


def first_column(heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| ([^|]+)\|", section, re.M))))


def test_it_names_every_command_and_argument():
    assert [name for name in COMMANDS if f"`{name}`" not in PAGE] == []
    assert first_column("Workspace commands") == set(KEYS)


def test_it_names_exactly_the_keys_of_a_status_a_question_kind_and_a_turn():
    keys = {
        *status_object(None, Path("app")),
        "kind",
        *CHOICES,
        *turn_object(Goal("", "", GoalSpec(""), 0, ""), Turn(1, "user", 0, 0)),
    }
    assert first_column("The status object") == keys
