"""The judge's word on each criterion: how it is read, and how it is shown."""

import json

import pytest

from goalward.goal.evidence import Ruling
from goalward.goal.spec import GoalSpec
from goalward.judge.answers import Unreadable
from goalward.judge.verdict import read_verdict
from goalward.views.criteria import verdict_lines

SPEC = GoalSpec("Add export", subgoals=("Document it", "Log it"))


def read(kind="done", **more):
    return read_verdict(json.dumps({"verdict": kind, "reason": "So.", **more}), SPEC, "")


@pytest.mark.parametrize(
    "criteria",
    [
        [{"name": "[Subgoal 1]", "met": False, "evidence": "No page"}],
        [{"criterion": "Document it", "met": "no", "evidence": ["No", "page"]}],
        {"subgoal 1": {"met": False, "evidence": "No page"}},
        [{"name": "subgoal 1", "met": False, "evidence": "No page"}, {"name": "subgoal 1", "met": True}],
    ],
)
def test_a_criterion_that_is_not_met_is_unmet_whatever_the_verdict(criteria):
    verdict = read(criteria=criteria)
    assert (verdict.unmet, verdict.criteria) == (("subgoal 1",), (Ruling("subgoal 1", False, "No page"),))


@pytest.mark.parametrize("entry", [{"name": "objective", "met": "partly"}, {"met": False}, "objective"])
def test_a_doubtful_entry_is_never_done(entry):
    with pytest.raises(Unreadable, match="criteria"):
        read(criteria=[entry])
    assert read("continue", criteria=[entry]).criteria == ()


def test_the_table_has_every_criterion_and_keeps_text_as_text():
    criteria = [
        {"name": "objective", "met": True, "evidence": "`a | b` in\n<b>x</b> | y"},
        {"name": "subgoal 1", "met": True, "evidence": "README"},
    ]
    verdict = read(
        "continue", criteria=criteria, unmet=["subgoal 1"], unrelated=["tax.py: [rate](x)", "None"]
    )
    assert verdict_lines(verdict, SPEC)[3:] == [
        r"| Objective: Add export | ✓ met | `a \| b` in \<b\>x\</b\> \| y |",
        "| Subgoal 1: Document it | ✗ not met | README |",
        "| Subgoal 2: Log it | not addressed |  |",
        "",
        "The judge found that these changes serve no criterion:",
        "",
        r"- tax.py: \[rate\](x)",
    ]
