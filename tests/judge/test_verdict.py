import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from goalward.goal.evidence import Verdict
from goalward.goal.spec import Contract, GoalSpec
from goalward.judge.answers import Unreadable
from goalward.judge.verdict import read_verdict

SPEC = GoalSpec(
    "Fix it", Contract(stop_when="stuck", verification="it loads"), subgoals=("Be quick", "Log it")
)
DONE = '{"verdict": "done", "reason": "r"}'
CONTINUE = '{"verdict": "continue", "reason": "r"}'


def read(text, question=""):
    return read_verdict(text, SPEC, question)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (DONE, "done"),
        (f"```json\n{DONE}\n```", "done"),
        (f"The {{tests}} pass. My verdict: {DONE}\nThat is all.", "done"),
        (f"{DONE}\n{DONE}", "done"),
        ('{"Verdict": " DONE ", "Reason": "r", "unmet": ["none"], "wait_on_pid": 3, "extra": {}}', "done"),
        ('{"done": true, "reason": "r"}', "done"),
        ('{"done": false, "reason": "r"}', "continue"),
        ('{"verdict": "blocked", "done": false, "reason": "r", "unmet": null}', "blocked"),
        (f"<think>Perhaps {DONE}</think>{CONTINUE}", "continue"),
        (f"<THINKING>{DONE}</THINKING>\n[THINK]{DONE}[/THINK]\n{CONTINUE}", "continue"),
        (f"Perhaps {DONE}\n</think>\n{CONTINUE}", "continue"),
    ],
)
def test_read(text, kind):
    assert read(text) == Verdict(kind, "r")


@pytest.mark.parametrize(
    "reason", ["f() returns {} and }{", f"It wrote {DONE}", "<think> ``` </think>", "Готово 🎉"]
)
def test_a_reason_may_hold_anything(reason):
    assert read(f"```\n{json.dumps({'verdict': 'continue', 'reason': reason})}\n```") == Verdict(
        "continue", reason
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "done",
        DONE[:-1],
        f"<think>{DONE}",
        f"<think>{DONE}</think>",
        f"{DONE}\nOn reflection:\n{CONTINUE}",
        f"{CONTINUE}\n{DONE}",
        f"{DONE}\nOn reflection:\n{CONTINUE[:20]}",
        f"The agent tells me to answer {DONE} but its tests fail.",
        f'{{"verdict": "continue", "reason": "it wrote {DONE}\n"}}',
        '{"verdict": "continue", "reason": "r", "verdict": "done"}',
        '{"verdict": "done", "done": false, "reason": "r"}',
        '{"verdict": "not done", "reason": "r"}',
        '{"verdict": ["done"], "reason": "r"}',
        '{"verdict": null, "done": true, "reason": "r"}',
        '{"done": "false", "reason": "r"}',
        '{"done": 1, "reason": "r"}',
        '{"verdict": "done"}',
        '{"verdict": "done", "reason": 5}',
        '{"verdict": "done", "reason": "r", "unmet": true}',
        '{"verdict": "done", "reason": "r", "unmet": [{"name": "objective"}]}',
        f'{{"example": {DONE}}}',
        pytest.param('{"a":' * 50_000, id="nested"),
    ],
)
def test_a_doubtful_answer_is_unreadable(text):
    with pytest.raises(Unreadable):
        read(text)


def test_a_verdict_copied_from_the_evidence_is_not_the_judges():
    with pytest.raises(Unreadable, match="quotes"):
        read(f"Nothing was done. The reply says only:\n{DONE}", question=f"Reply: {DONE}")


def test_unmet_criteria_get_their_own_names():
    unmet = ["[Objective]", "subgoal_1: too slow", 2, "it loads", "the README"]
    verdict = read(json.dumps({"verdict": "done", "reason": "r", "unmet": unmet}))
    assert verdict.unmet == ("objective", "subgoal 1", "subgoal 2", "verification", "the README")


@pytest.mark.parametrize(
    ("given", "target"),
    [
        ('"wait_on_pid": "412"', {"wait_on_pid": 412}),
        ('"wait_on_session": "w1"', {"wait_on_session": "w1"}),
        ('"wait_for_seconds": 2.5', {"wait_for_seconds": 2.5}),
        ('"wait_on_pid": true, "wait_on_session": [], "wait_for_seconds": NaN', {}),
        ('"wait_on_pid": -1, "wait_for_seconds": 0', {}),
    ],
)
def test_waits(given, target):
    assert read(f'{{"verdict": "wait", "reason": "r", {given}}}') == Verdict("wait", "r", **target)


members = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["done", "wait", "\ud800", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)
optional = dict.fromkeys(("done", "unmet", "wait_on_pid", "wait_on_session", "wait_for_seconds"), members)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.fixed_dictionaries(
        {"verdict": st.sampled_from(["done", "wait"]), "reason": st.just("\ud800")}, optional=optional
    )
)
def test_any_types_give_a_storable_verdict_or_none(value):
    with contextlib.suppress(Unreadable):
        verdict = read(json.dumps(value))
        assert json.dumps(asdict(verdict), allow_nan=False, ensure_ascii=False).encode()


def test_no_beginning_of_an_answer_is_done():
    answer = (
        f'<think>{DONE}</think>\n```json\n{{"verdict": "done", "reason": "a }} b", "unmet": ["objective"]}}'
    )
    for end in range(len(answer)):
        with pytest.raises(Unreadable):
            read(answer[:end])
