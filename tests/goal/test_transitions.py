import re
from pathlib import Path

import pytest

import goalward
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Done, Goal, Paused
from goalward.goal.transitions import IllegalMoveError, move
from scripts.state_diagram import PAGE, diagram


def test_the_manuals_diagram_is_the_table():
    assert diagram() in PAGE.read_text(encoding="utf-8"), "run scripts/state_diagram.py"


def test_a_move_that_the_table_lacks_raises():
    done = Goal("id", "/w", GoalSpec("Fix it"), 0.0, "agent", status=Done("Met."))
    with pytest.raises(IllegalMoveError, match="`halt` is no move for a goal that is done"):
        move(done, "halt", "Too late.")
    assert move(done, "roll_back", "Undone.").status == Paused("user", "Undone.")


def test_only_the_table_gives_a_goal_another_status():
    sets_status = re.compile(r"replace\([^()]*status=(Active|Waiting|Paused|Blocked|Review|Done|Cleared)\(")
    sources = Path(goalward.__file__).parent.rglob("*.py")
    assert [file.name for file in sources if sets_status.search(file.read_text(encoding="utf-8"))] == []
