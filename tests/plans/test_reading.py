"""Plans as people write and save them: which tasks they hold, and that a tick changes no other byte."""

import json
import re
from pathlib import Path

import pytest

from goalward.commands.chat import read_chat
from goalward.commands.planning import read_planned
from goalward.commands.request import Request, RunOptions
from goalward.goal.errors import GoalwardError
from goalward.plans.file.reading import read_plan
from goalward.plans.file.ticking import with_boxes, with_tick

DATA = Path(__file__).with_name("data")
SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "stars": lambda text: re.sub(r"(?m)^(\s*)- ", r"\1* ", text),
    "tabs": lambda text: text.replace("\n  ", "\n\t"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": str.rstrip,
}
# For each task: its id, title, status and dependencies.
TASKS = {
    "checklist.md": [
        ("7", "Round totals", "done", ()),
        ("7.1a", "check: SHOP_URL set (warn otherwise)", "pending", ()),
        ("3", "Add a café page (depends on #7)", "pending", ("7",)),
        ("4", "404 page", "pending", ()),
    ],
    "sections.md": [("1", "Add the cart", "pending", ()), ("2", "Add discounts", "pending", ("1",))],
    "speckit.md": [
        ("T001", "Create the project", "done", ()),
        ("T002", "Configure linting", "pending", ()),
        ("T012a", "Add the Album model in src/album.py", "pending", ("T001", "T002")),
        ("T013", "Add the list page (depends on T012a)", "pending", ("T001", "T002", "T012a")),
    ],
    "kiro.md": [
        ("1", "Set up the project", "done", ()),
        ("2.1", "Write the User class", "pending", ()),
        ("2.2", "Write property tests", "skipped", ()),
        ("2.3", "Validate addresses", "pending", ()),
    ],
    "prd.json": [("US-001", "Store notes", "pending", ()), ("US-002", "List notes", "done", ())],
}
CHECKS = {"checklist.md": ("pytest -q",), "sections.md": ("pytest -q", "ruff check .")}


@pytest.fixture
def read(tmp_path):
    def planned(content, name="PLAN.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_planned(Request("set", "", tmp_path, source=str(tmp_path / name)))

    return planned


def sample(name):
    return (DATA / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", TASKS)
def test_each_format_as_it_is_saved(read, name, way):
    content = SAVED[way](sample(name)).encode()
    planned = read(content, name)
    tasks, spec = planned.followed.tasks(), planned.specified.spec
    assert [(each.id, each.title, each.status, tasks[each.key].needs) for each in planned.run.tasks] == TASKS[
        name
    ]
    assert {brief.checks for brief in planned.briefs} == {CHECKS.get(name, ())}
    assert (spec.paths, spec.contract.outcome) == ((), None)
    assert spec.limits.max_turns == (7 if name == "checklist.md" else None)

    plan = planned.followed.plan
    for at in range(len(plan.items)):
        after = with_tick(plan, at)
        assert with_boxes(plan, {at: [True] * len(plan.items[at].boxes)}) == read_plan(after, name)
        ticked = [item.ticked for item in read_plan(after, name).items]
        assert ticked == [item.ticked or place == at for place, item in enumerate(plan.items)]
        if name == "prd.json":
            assert after == (content if at else re.sub(rb'false(?=,\s+"notes)', b"true", content))
        else:
            assert {pair for pair in zip(content, after, strict=True) if pair[0] != pair[1]} <= {tuple(b" x")}


def test_steps_are_criteria_and_a_group_is_ticked_with_its_last_part(read):
    first, _ = read(sample("sections.md")).briefs
    assert first.criteria == ("Step 1: Write the failing test", "Step 2: Make it pass")
    assert "src/cart.py" in first.objective and "a cart that adds up" in first.context
    once = with_tick(read_plan(sample("kiro.md").encode(), "tasks.md"), 1)
    twice = with_tick(read_plan(once, "tasks.md"), 3)
    assert b"[ ] 2. " in once and b"[x] 2. " in twice and b"[ ]* 2.2" in twice


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("- [ ] A\n- [ ] B\ncheck: all\n", [("all",), ("all",)]),
        ("- [ ] A\ncheck: a\n- [ ] B\ncheck: b\n\ncheck: all\n", [("all", "a"), ("all", "b")]),
        ("### 1. [ ] A\ncheck: a\n### 2. [ ] B\n", [("a",), ()]),
        ("## One\ncheck: a\n- [ ] A\n## Two\n- [ ] B\n", [("a",), ()]),
        ("## Checks\n- `all`\n### Task 1: A\ncheck: a\n### Task 2: B\n", [("all", "a"), ("all",)]),
    ],
)
def test_whose_check_it_is(read, text, checks):
    assert [brief.checks for brief in read(text).briefs] == checks


def test_what_may_be_a_slip_gets_a_warning_or_an_offer(read):
    planned = read(
        "boundaries: g1.txt, g2.txt\n\n- [ ] A (depends on T9)\n  chek: pytest\n  max_turns: 2\n-[ ] B\n"
    )
    assert planned.specified.paths == ("g1.txt", "g2.txt")
    for words in ("Line 6 is not read as a task", "T9", "chek", "max_turns"):
        assert any(words in warning for warning in planned.warnings), words


def test_a_number_picks_its_open_parts_and_a_tag_its_tasks(tmp_path):
    tasks = [
        {"id": n, "title": "A", "status": each} for n, each in enumerate(["done", "cancelled", "pending"])
    ]
    tagged = json.dumps({"master": {"tasks": tasks}, "next": {"tasks": tasks}})
    for text, name, wanted in ((sample("kiro.md"), "2", ["2.1", "2.2", "2.3"]), (tagged, "next", ["next.2"])):
        (file := tmp_path / "plan").write_text(text)
        run = read_planned(
            Request("set", "", tmp_path, source=str(file), options=RunOptions(tasks=(name,)))
        ).run
        assert [task.id for task in run.tasks if task.status == "pending"] == wanted


def test_a_plan_larger_than_a_goal_is_read(read):
    stories = [
        {"id": n, "title": f"Story {n}", "description": "x" * 400, "passes": False} for n in range(300)
    ]
    assert len(read(json.dumps({"userStories": stories}), "prd.json").briefs) == 300
    long = "Background.\n" * 9000 + "- [ ] A\n\ncheck: all\n"
    assert read(long).briefs[0].checks == ("all",)


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("", "PLAN.md", "has no task"),
        ("```\n- [ ] A\n", "PLAN.md", "never closed"),
        ("- [ ] A".encode("utf-16"), "PLAN.md", "Save it as UTF-8"),
        ("- [ ] café".encode("cp1252"), "PLAN.md", "at line 1"),
        ("- [ ] A\n" * 1001, "PLAN.md", "over 1,000 tasks"),
        ("- a\n" * 20_001, "PLAN.md", "over 20,000 headings"),
        ("---\ntodos:\n- content: a: b\n---\n", "PLAN.md", "not valid YAML, at line 3"),
        ("a: &a [{title: A}]\ntasks: *a\n", "plan.yaml", "alias"),
        ('{"title": "A"}\n{"title": B}\n', "plan.jsonl", "not valid JSON, at line 2"),
        ("x" * 2_100_000, "PLAN.md", "over 2 MB"),
        ("- [ ] A\n  --max-turns none\n", "PLAN.md", "The line is: --max-turns none"),
        ('{"userStories": [{"title": "A"},]}', "prd.json", "not valid JSON, at line 1"),
        ('{"userStories": [{"title": "A", "status": 2}]}', "prd.json", "must be a word"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_run_is_refused_with_its_cause(read, content, name, words):
    with pytest.raises(GoalwardError, match=words):
        read(content, name)


def test_in_a_chat_only_a_files_name_makes_a_plan():
    assert read_chat("/goal plan docs/PLAN.md --commit") == ("set", "--plan docs/PLAN.md --commit")
    assert read_chat("/goal plan the migration") == ("set", "plan the migration")
