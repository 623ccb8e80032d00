from markdown_it import MarkdownIt

from goalward.goal.evidence import CheckResult, FileChange, Finding, Usage, Verdict
from goalward.goal.messages import Message
from goalward.goal.proof import Proof
from goalward.goal.records import replace
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.state import Blocked, Done, Goal, Policy, Question, Turn
from goalward.views.page import goal_page

FAILED = CheckResult("pytest", "failed", 1, 2.0, "1 failed", tests_run=4)
PASSED = CheckResult("pytest", "passed", 0, 2.0, tests_run=5)
SPEC = GoalSpec(
    "Move auth to JWT",
    Contract(outcome="routes take a token", stop_when="a migration is needed"),
    checks=("pytest",),
    subgoals=("test expiry",),
    paths=("auth",),
    limits=Limits(tokens=50_000),
)
FIRST = Turn(
    1,
    "goalward",
    0,
    61,
    "It works.",
    usage=Usage(900),
    checks=(FAILED,),
    verdict=Verdict("continue", "Expiry is untested.", ("subgoal 1", "a changelog entry")),
    outcome="continue",
    reason="Expiry is untested.",
)
SECOND = Turn(
    2,
    "user",
    70,
    90,
    usage=Usage(300, estimated=True),
    files=(FileChange("auth/jwt.py", "added", 12), FileChange("auth/login.py", "modified", 3, 1)),
    checks=(PASSED,),
    verdict=Verdict("done", "Tokens expire."),
    outcome="done",
    proof=Proof("proven", ("1 test fails before and passes after.",)),
)


def goal_after(*turns, **changes):
    goal = Goal("g1", "/home/someone/app", SPEC, 0, "agent --key secret", baseline=(FAILED,))
    usage = sum((turn.usage for turn in turns), Usage())
    last = turns[-1] if turns else None
    return replace(goal, last_turn=last, turns_used=len(turns), usage=usage, time_used=81, **changes)


def test_a_finished_goal_reads_as_a_record():
    text = goal_page(goal_after(FIRST, SECOND, status=Done("Tokens expire.")), [FIRST, SECOND]).text
    assert text == (
        "# Goal: Move auth to JWT\n\n"
        "**Done** after 2 turns: Tokens expire.\n\n"
        "> **Proven.** A check that fails without this work now passes.\n\n"
        "## What was asked\n\n"
        "- ✓ **Objective:** Move auth to JWT\n"
        "- ✓ **Outcome:** routes take a token\n"
        "- ✓ **Subgoal 1:** test expiry\n"
        "- **Stop when:** a migration is needed\n"
        "- **Enforced paths:** `auth`\n\n"
        "## Proof\n\n"
        "- **Proven:** 1 test fails before and passes after.\n"
        "- `pytest`: ✓ passed after turn 2 (5 tests, 2s); failed at the start\n"
        "- **Judge:** done. Tokens expire.\n\n"
        "## Turns\n\n"
        "### Turn 1: continue\n\n"
        "- **Why:** Expiry is untested.\n"
        "- **Changed:** nothing\n"
        "- **Check:** ✗ `pytest` failed\n"
        "- **The agent said:** It works.\n"
        "- **Spent:** 900 tokens, 1m 1s\n\n"
        "### Turn 2 (started by the user): done\n\n"
        "- **Changed:** `auth/jwt.py` (added, +12 −0), `auth/login.py` (+3 −1)\n"
        "- **Check:** ✓ `pytest` passed\n"
        "- **Spent:** ~300 tokens, 20s\n\n"
        "## Cost\n\n"
        "- **Turns:** 2 of 20\n"
        "- **Tokens:** ~1,200 of 50,000 generated\n"
        "- **Time:** 1m 21s\n"
    )


def test_an_unfinished_goal_says_what_is_missing_and_where():
    page = goal_page(goal_after(FIRST, questions=(Question("q1", "check", "Run `ruff .` *now*?"),)), [FIRST])
    assert page.lines[page.criteria["subgoal 1"]] == "- ✗ **Subgoal 1:** test expiry"
    assert page.lines[page.criteria["outcome"]] == "- **Outcome:** routes take a token"
    assert page.lines[page.checks["pytest"]].startswith("- `pytest`: ✗ failed after turn 1 (exit code 1")
    assert page.lines[page.questions["q1"]] == r"- `q1` Run `ruff .` \*now\*?"
    assert "  1 failed" in page.lines
    assert "- ✗ **Missing:** a changelog entry" in page.lines


def test_an_unjudged_result_says_so_and_marks_no_criterion_as_met():
    turn = replace(SECOND, verdict=None)
    text = goal_page(goal_after(turn, status=Done("Checks pass."), policy=Policy(judged=False)), [turn]).text
    assert "this was not judged" in text
    assert "✓ **" not in text


def test_outside_text_adds_no_markup():
    def page(text):
        check = CheckResult(text, "failed", 1, output=text)
        turn = Turn(
            *(1, "agent", 0, 1, text),
            files=(FileChange(text, "added"),),
            checks=(check,),
            findings=(Finding("key", "rule", text, text, 1),),
            verdict=Verdict("blocked", text, (text,)),
            reason=text,
        )
        spec = GoalSpec(text, Contract(text, text, text, text, text), (text,), (text,), (text, "app"))
        questions = (Question("q1", "finding", text, path=text),)
        goal = goal_after(
            turn, spec=spec, status=Blocked(text), warnings=(Message(text),), questions=questions
        )
        return goal_page(goal, [turn])

    def markup(text):
        blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
        tokens = [token for block in blocks for token in (block, *(block.children or ()))]
        inert = ("text", "text_special", "hardbreak", "code_inline")
        return [token.type for token in tokens if token.type not in inert]

    hostile = page(
        "<img src=x> [run](command:quit) ![](http://a.test) **b** `<c>` ``<i>` \\`<u>` ~~d~~ "
        "\x1b[31m 😀\\\n# Head\n\n- item\n"
        "+ item\n1. item\n2) item\n> quote\n===\n---\n```\n~~~\n    code\r<script>\n"
        "| a | b |\n|---|---|\n[x]: /y"
    )
    assert markup(hostile.text) == markup(page("plain").text)
    assert not {"\x1b", "\r"} & set(hostile.text)
    assert hostile.lines[hostile.criteria["subgoal 1"]].startswith("- **Subgoal 1:**")


def test_a_long_goal_is_whole_and_a_long_history_is_brief():
    turns = [replace(FIRST, number=number, reply="word " * 5000) for number in range(1, 501)]
    spec = replace(SPEC, objective="Do this. " * 1400 + "And above all that.")
    text = goal_page(goal_after(*turns, spec=spec), turns).text
    assert "And above all that." in text
    assert all(f"Turn {number}" in text for number in (1, 250, 500))
    assert len(text) < 70_000
