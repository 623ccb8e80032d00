"""No part of a plan is dropped in silence, and a choice between two readings is told."""

import json
import random

import pytest

from goalward.plans.file.reading import NoTasksError, read_plan

PIECES = (
    "# @", "## @", "### @", "## Phase %: @", "### %. @", "### Task %: @", "## Notes\n@", "## Tasks\n@",
    "## P%\n@", "## Done\n@", "## Verification\n@", "@ is text.", "- @", "- @\n  - @", "1. @\n2. @",
    "- [ ] @",
    "- [x] @\n  - [ ] @", "- [ ] %.1 @", "```\n- [ ] @\n```", "> @", "@ " + "long " * 500 + "@",
    "| Task | Size |\n|--|--|\n| @ | S |", "| Task | Status |\n|--|--|\n| @ | Todo |\n| @ | Done |",
)  # fmt: skip


def read(text, name="PLAN.md"):
    return read_plan(text.encode(), name)


def some_plan(seed):
    rng = random.Random(seed)
    text = "\n\n".join(rng.choice(PIECES).replace("%", str(at)) for at in range(rng.randint(2, 9)))
    return "".join(f"{part}w{at}w" for at, part in enumerate(text.split("@")[:-1])) + text.split("@")[-1]


def test_every_word_is_in_a_task_or_in_a_part_that_is_named():
    read_ones = 0
    for seed in range(400):
        try:
            plan = read(text := some_plan(seed))
        except NoTasksError:
            continue
        read_ones += 1
        given = repr([plan.title, *(item.task for item in plan.items)])
        # A part that is named reaches as far as the next task.
        starts = {part.line: True for part in plan.left_out} | {item.line: False for item in plan.items}
        is_named = False
        for number, line in enumerate(text.split("\n")):
            is_named = starts.get(number, is_named)
            lost = [word for word in line.split() if word[0] == word[-1] == "w" and word not in given]
            assert is_named or not lost, (lost, text.replace("long ", ""))
    assert read_ones > 200


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("# Shop\ncheck: true\n--max-turns 3\n\n- [ ] Cart\n", []),
        ("- [ ] Cart\n\nAlso add tax.\n", ["“Also add tax.” (line 3)"]),
        ("## Now\n- [ ] Cart\n## Add tax\n", ["“Add tax” (line 3)"]),
        ("## Now\n- [ ] Cart\n\n| Job |\n|--|\n| Tax |\n", ["“| Job |” (line 4, 1 table row)"]),
        ("- [ ] Cart\n## Bugs\n- Tax is wrong\n", ["“Bugs” (line 2, 1 list item)"]),
    ],
)
def test_the_rest_is_named_however_short(text, parts):
    assert list(map(str, read(text).left_out)) == parts


def test_what_a_file_of_records_says_beside_its_tasks_is_named():
    phase = {"name": "Shop", "tasks": [{"title": "Cart", "done": False}], "bugs": ["Tax is wrong"]}
    plan = read(json.dumps({"branch": "shop", "notes": "Also send a mail", "phases": [phase]}), "prd.json")
    assert [part.title for part in plan.left_out] == ["bugs", "notes"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "## 1. Cart\nx\n## 2. Tax\ny\n## Verification\n- [ ] It works\n",
            "Taken as tasks: 2 headings, from “1. Cart” (line 1) to “2. Tax” (line 3).",
        ),
        ("## So far\n- [x] Shop\n## Then\n### 1. Cart\n### 2. Tax\n", "1 checkbox item, “Shop” (line 2)."),
        ("## Phase 1: A\nx\ny\n### Tests\n- [ ] a\n## Phase 2: B\nx\n", "1 heading and 1 checkbox item."),
        ("## Phase 1\n- [ ] A\n## Phase 2\n- [ ] B\n## Skills\n- [ ] Go\n", "those under “Skills” (line 5)."),
        (
            "- [x] Cart\n  - [ ] its total\n",
            "Read as done, though they have unticked items: “Cart” (line 1).",
        ),
        ("## Phase 1: A\nEstado: ✅\n## Phase 2: B\nx\n", "signs of being done: “Phase 1: A” (line 1)."),
        ("## Now\n- [ ] Cart\n## Verification\n- [ ] It works\n", "those under “Verification” (line 3)."),
        ("# TODO\n## Shipped in May\n- Cart\n## Now\n- Tax\n", "those under “Shipped in May” (line 2)."),
        ("## Now\n- [ ] Cart\n## Future\n- [ ] Gifts\n", "only with --task: “Gifts” (line 4)."),
    ],
)
def test_a_choice_is_told(text, words):
    assert any(choice.endswith(words) for choice in read(text).choices), read(text).choices


def test_a_record_whose_statuses_disagree_is_told():
    plan = read('[{"id": "a", "title": "Cart", "passes": true, "status": "partial"}]', "prd.json")
    assert plan.choices == ("Read as done, though another status or a subtask of theirs is open: a.",)


@pytest.mark.parametrize(
    "text",
    ["- [ ] Cart\n  - [ ] a\n- [ ]* Tax\n", "1. Cart\n2. Tax\n", "### Task 1: A\n- [ ] a\n### Task 2: B\n"],
)
def test_a_plain_plan_leaves_no_choice(text):
    assert read(text).choices == ()
