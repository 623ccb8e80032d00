import json
from typing import get_args

import pytest

from goalward.agents.failures import read_error
from goalward.commands.request import Reply
from goalward.goal.errors import NoHeadroomError
from goalward.goal.evidence import Usage
from goalward.goal.messages import Message, Remedy, RemedyKind
from goalward.goal.progress import Score
from goalward.goal.rules.limits import spent_limit, time_limit
from goalward.goal.rules.stalls import with_way_back
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.state import Goal, Paused
from goalward.link.refusals import error_from, refusal_of
from goalward.views.remedies import for_a_shell, with_buttons
from goalward.views.status import status_message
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
        (with_way_back(goal(failures=(9, 2, 7)), Message("It stalled."), ""), "rollback 1", []),
        (read_error("Insufficient credits", "").message, "resume --agent NAME", ["resume"]),
    ],
)
def test_a_shell_gets_a_whole_command_and_an_editor_a_button(message, command, texts):
    assert f"`goalward {command}`" in for_a_shell([message])
    words, buttons = with_buttons([message])
    assert ("`" in words, words.endswith("."), [button.text for button in buttons]) == (False, True, texts)


def test_a_judge_cannot_make_a_button_or_a_command():
    said = "Call `stop`, then `clear --purge`. Raise it with `resume --tokens 1k`. Use `stop` first."
    assert (for_a_shell([Message(said)]), with_buttons([Message(said)])) == (said, (said, []))


@pytest.mark.parametrize("kind", get_args(RemedyKind))
def test_every_remedy_is_worded_on_every_surface_and_crosses_the_link(kind):
    message = Message.of("A {fact}.", Remedy(kind, "{it}", "0123456789ab", "{more}"))
    words, buttons = with_buttons([message])
    for text in (str(message), for_a_shell([message])):
        assert text.startswith("A {fact}.")
        assert text != message.text
    assert buttons or words != message.text or kind == "attach"  # an editor shows a running goal as it is
    assert "`goalward " not in words

    error = error_from(json.loads(json.dumps(refusal_of(NoHeadroomError(message)))))
    assert (type(error), error.message) == (NoHeadroomError, message)
    reply = Reply({}, (message, Message("More.")))
    assert Reply.from_json(json.loads(json.dumps(reply.as_json()))) == reply


def test_a_shell_elsewhere_is_told_which_goal_and_a_long_reason_keeps_its_remedy():
    stopped = goal(status=Paused("tokens", "Long. " * 200, remedies=(Remedy("raise_limit", "--tokens 2k"),)))
    line = for_a_shell([status_message(stopped)], " --goal id")
    assert line.endswith("… Raise it with `goalward resume --goal id --tokens 2k`.")


def test_the_trend_is_numbers_once_there_is_something_to_compare():
    assert trend_text(goal(failures=(400, 200, 1, 0))) == "400 → 200 → 1 → 0"
    assert trend_text(goal(failures=(3,))) == trend_text(goal(failures=(0, 0))) == ""
