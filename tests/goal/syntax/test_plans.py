"""Goals and plans as people, and other tools, write them."""

import pytest

from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.syntax import read_goal


def read(text):
    return read_goal(text, lambda path: path == "src")


def warnings(text):
    return [mistake.message for mistake in read(text).mistakes if mistake.severity != "hint"]


@pytest.mark.parametrize(
    "plan",
    [
        "- [ ] check: SHOP_URL set (warn otherwise)",
        "1. [x] Check: `rm -r build` is safe",
        "- [ ] check: touch done.txt",
        "- [ ] check: pytest is installed",
        "- [ ] Add the cart\n- [ ] check: pytest\n- [ ] files: src/old.py\n- [ ] done: tell the team",
        "- [ ] Add the cart\n  - Files: src/cart.py\n  - Check: totals add up",
        "### Task 1\n\n**Files:** `src/cart.py`\n\n- [ ] Write a test",
        "### Task 1: Cart\n**Files:**\n- Create: `src/cart.py`\n\n- [ ] **Step 1: Write a test**",
        "## Phase 2 – Cart\n**Goal**: a cart\n#### Acceptance criteria\n- it adds\nCheck: all files exist",
        "1. Add the cart\n   Files: src/cart.py\n2. Write a test",
        "Task 1: Cart\nFiles: src/cart.py\nTask 2: Tax",
        "**Step 1: Cart**\nScope: src/cart.py",
        "## Add the cart\nFiles: src/cart.py\n- [ ] Write a test",
        "## 1. Cart\n**Files:** src/cart.py",
        "## Cart\n**Files:** src/cart.py\n## Tax\n**Files:** src/tax.py",
        "## Task 1\nboundaries: src/cart.py\n## Task 2\nboundaries: src/tax.py",
        "<tasks>\n<task>\n<files>src/cart.py</files>\n<done>it adds</done>\n</task>\n</tasks>",
        "<scope>test</scope>\nshould be compile",
    ],
)
def test_what_belongs_to_a_task_stays_its_text(plan):
    assert read(f"Shop\n\n{plan}").spec == GoalSpec(f"Shop\n\n{plan}")


def test_the_goals_own_fields_count_around_its_tasks():
    plan = "### Task 1\n**Files:** src/cart.py\n- [ ] Add it\n"
    text = (
        f"# Task 7: Shop\n**Goal:** it sells\n{plan}check: ./smoke\nboundaries: src\n## Constraints\nBe quick"
    )
    spec = read(text).spec
    assert (spec.checks, spec.paths, spec.objective) == (
        ("./smoke",),
        ("src",),
        f"Task 7: Shop\n{plan.strip()}",
    )
    assert spec.contract == Contract("it sells", None, "Be quick", "src")


@pytest.mark.parametrize(
    "files", ["**Files:**\n- src/a.py\n\n", "Files: src/a.py\n", "## Files\n- src/a.py\n\n"]
)
def test_steps_after_a_list_of_files_stay_steps(files):
    spec = read(f"Shop\n{files}- [ ] Write a test\n- [ ] Commit").spec
    assert (spec.paths, spec.objective) == (("src/a.py",), "Shop\n- [ ] Write a test\n- [ ] Commit")


@pytest.mark.parametrize(
    "steps", ["\n- [ ] deploy now", "\n1. deploy now", "- [ ] deploy now", "- [ ] `URL` is set"]
)
def test_steps_after_a_list_of_checks_do_not_run(steps):
    assert read(f"Shop\nchecks:\n- make\n{steps}").spec.checks == ("make",)


@pytest.mark.parametrize(
    "text",
    [
        "Fix it --max-iterations 3",
        "Fix it --max-iter=3",
        "---\nmax_iterations: 3\n---\nFix it",
        '---\nstatus: draft\nmax-turns: "3"  # enough\n---\n# Fix it',
        "Fix it, or stop after 3 turns",
        "Fix it (or give up after three iterations).",
        "Fix it --max-turns 3\nor stop after 9 turns",
    ],
)
def test_other_ways_to_limit_the_turns(text):
    spec = read(text).spec
    assert (spec.limits, spec.objective[:6], warnings(text)) == (Limits(max_turns=3), "Fix it", [])


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("Fix it\nmax_iterations: 3", "--max-turns 3"),
        ("Fix it\nmax_iterations = 3", "--max-turns 3"),
        ("Fix it --iterations 3", "--max-turns 3"),
        ("Fix it. Stop after 3 attempts.", "--max-turns 3"),
        ("Fix it in at most five turns", "--max-turns 5"),
        ("Fix it\nstop when: after 4 turns", "--max-turns 4"),
        ("Fix it, 3 turns max", "--max-turns 3"),
        ("Fix it or give up after 30 minutes", "--max-time 30m"),
    ],
)
def test_a_limit_that_may_be_the_programs_gets_a_warning(text, flag):
    [warning] = warnings(text)
    assert flag in warning and read(text).spec.limits == Limits()


@pytest.mark.parametrize(
    ("text", "objective"),
    [
        ("# Goal: A cart\n\nStatus: draft\n\n## Objective\n\nAdd totals", "A cart\nAdd totals"),
        (
            "# Goal: A cart\n**Status:** draft\nSource: a call\n## Objective\nAdd",
            "A cart\nAdd\nSource: a call",
        ),
        ("# Goal: A cart\n## Notes\nIt is slow", "A cart\nNotes\nIt is slow"),
        ("# A cart\n\n> **Last updated**: May\n\nAdd totals", "A cart\n\n\nAdd totals"),
        ("---\nid: 7\n---\n# A cart", "A cart\nid: 7"),
        ("Status: 500 on login\nFix it", "Status: 500 on login\nFix it"),
    ],
)
def test_the_objective_starts_with_what_the_goal_is_about(text, objective):
    assert read(text).spec.objective == objective


def test_a_definition_of_done_is_the_criteria():
    assert read("Shop\n## Definition of Done\n- [ ] It adds\n- [ ] It saves").spec.subgoals == (
        "It adds",
        "It saves",
    )


TAGGED = """\
<context>It is slow</context>
<objective>
Add a cart
</objective>
<constraints>Keep the API</constraints>
<success_criteria>
  - It adds
  - It saves
</success_criteria>
<verification>
The page loads
check: make
</verification>
<scope>src</scope>
"""


@pytest.mark.parametrize(
    "text", [TAGGED, f"<goal>\n{TAGGED}</goal>".replace("<context>It is slow</context>", "")]
)
def test_sections_in_tags(text):
    spec = read(text).spec
    assert spec.objective.startswith("Add a cart") and ("slow" in spec.objective) == ("slow" in text)
    assert spec.contract == Contract(None, "The page loads", "Keep the API", "src")
    assert (spec.checks, spec.subgoals, spec.paths) == (("make",), ("It adds", "It saves"), ("src",))
