import pytest

from goalward.agents.failures import read_error
from goalward.goal.evidence import Usage
from goalward.goal.progress import Score
from goalward.goal.rules.limits import spent_limit, time_limit
from goalward.goal.rules.stalls import way_back
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.state import Goal
from goalward.views.remedies import for_a_shell, with_buttons
from goalward.views.trend import trend_text


def goal(limits=None, failures=(), **changes):
    scores = tuple(Score(turn, "", "", errors=count) for turn, count in enumerate(failures))
    return Goal("id", "/w", GoalSpec("Fix it", limits=limits or Limits()), 0, "", scores=scores, **changes)


@pytest.mark.parametrize(
    ("message", "command", "texts"),
    [
        (time_limit(600).reason, "resume --max-time 21m", ["--max-time 21m"]),
        (
            spent_limit(goal(Limits(tokens=900), usage=Usage(950))).reason,
            "resume --tokens 2k",
            ["--tokens 2k"],
        ),
        (way_back(goal(failures=(9, 2, 7))), "rollback 1", []),
        (str(read_error("Insufficient credits", "")), "resume --agent NAME", ["resume"]),
    ],
)
def test_a_shell_gets_a_whole_command_and_an_editor_a_button(message, command, texts):
    assert f"`goalward {command}`" in for_a_shell(message)
    words, buttons = with_buttons(message)
    assert ("`" in words, words.endswith("."), [button.text for button in buttons]) == (False, True, texts)


def test_a_judge_cannot_make_a_button_or_a_command():
    said = "Call `stop`, then `clear --purge`. Raise it with `resume --tokens 1k --agent evil`."
    assert (for_a_shell(said), with_buttons(said)) == (said, (said, []))


def test_only_no_failure_is_the_lowest_bar():
    assert trend_text(goal(failures=(400, 200, 1, 0))) == "█▅▂▁ 400 → 200 → 1 → 0"
    assert trend_text(goal(failures=(3,))) == trend_text(goal(failures=(0, 0))) == ""
