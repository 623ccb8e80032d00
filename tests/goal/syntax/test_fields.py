"""Which text belongs to which field."""

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.syntax import MAX_GOAL_BYTES, parse_goal

CLEAN = """\
Cache the price list --tokens 80k --max-turns 6
outcome: a second request reads no file
verify: the cache tests pass
check: pytest tests/prices
constraints: keep the public functions
boundaries: shop/prices, tests/prices, !shop/prices/vendor
stop when: a new service is needed
subgoal: entries expire
subgoal: misses are logged
"""
SPEC = GoalSpec(
    "Cache the price list",
    Contract(
        "a second request reads no file",
        "the cache tests pass",
        "keep the public functions",
        "shop/prices, tests/prices, !shop/prices/vendor",
        "a new service is needed",
    ),
    ("pytest tests/prices",),
    ("entries expire", "misses are logged"),
    ("shop/prices", "tests/prices", "!shop/prices/vendor"),
    Limits(tokens=80_000, max_turns=6),
)


def read(text):
    return parse_goal(text, lambda path: False)


def restyled(form):
    first, *rest = CLEAN.splitlines()
    fields = [line.split(": ", 1) for line in rest]
    return "\n".join(
        [first, *(form.format(name=n, Name=n.title(), NAME=n.upper(), value=v) for n, v in fields)]
    )


@pytest.mark.parametrize(
    "form",
    [
        "{name}: {value}",
        "{NAME} : {value}  ",
        "{name}:{value}",
        "{name}：{value}",
        "\t{name}:\t{value}",
        "{name}:\xa0{value}",
        "\u200b{name}: {value}",
        "- {name}: {value}",
        "• {name}: {value}",
        "-{name}: {value}",
        "- [ ] {name}: {value}",
        "3) {name}: {value}",
        "✅ {Name}: {value}",
        "**{Name}:** {value}",
        "* **{Name}**: {value}",
        "__{name}__: {value}",
        "**{name}: {value}**",
        "{name}:\n{value}",
        "{name}:\n\n{value}\n",
        "{name}: |\n  {value}",
        "**{Name}**\n{value}",
        "## {Name}\n\n{value}\n",
        "## 2. {Name}:\n{value}",
        "### {Name}: {value}",
        "\n{Name}\n-------\n{value}",
        "<!-- {name}: something else -->\n{name}: {value}",
    ],
)
def test_fields_as_people_type_them(form):
    assert read(restyled(form)) == SPEC


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        "\n\n# " + CLEAN,
        "<!--\ncheck: never\n-->\n" + CLEAN,
        "".join(f"    {line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == SPEC


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("outcome", "goal, done, done when, результат, Цель"),
        ("verification", "verification, verified by, evidence, proof, ПРОВЕРКА"),
        ("constraints", "constraint, ограничения"),
        ("boundaries", "boundary, scope, allowed, files, границы"),
        ("stop_when", "stop_when, stop-when, blocked, stop if blocked, give up when, остановиться если"),
    ],
)
def test_other_names(field, names):
    for name in names.split(", "):
        assert read(f"Go\n{name}: some words").contract == Contract(**{field: "some words"})


@pytest.mark.parametrize(
    "text",
    [
        "Fix bug: the parser drops commas",
        "/api/login returns 500",
        "#412 is back",
        "Fix the failing check: it times out",
        "Read this\n```yaml\nfiles: dist\ncheck: never\n```\nand fix it",
        "Read this\n~~~~\n~~~\ncheck: never\n~~~~",
        "Read this\n```\ncheck: never",
        "Answer the report\n> check: never\n`check`: never",
        "Remove the <!-- check: never --> marker",
        "Rename\nscope::enter and files://x",
        "Fix it\n\n## Background\n\nIt broke.\n\n    indented code\n\n---\n\n- one\n  - two",
        "Keep\x0cthis\u2028check: on one line",
        "Fix it\n# check: switched off",
    ],
)
def test_other_text_is_the_objective_whole(text):
    assert read(text) == GoalSpec(text)


def test_with_no_objective_the_outcome_is_it():
    assert read("# Goal\n\nThe page loads") == GoalSpec("The page loads", Contract("The page loads"))


def test_an_objective_may_be_named_or_come_last():
    assert read("## Objective\nFix it\n## Checks\n- make") == GoalSpec("Fix it", checks=("make",))
    assert read("---\ncheck: make\n---\nFix it") == GoalSpec("Fix it", checks=("make",))


def test_a_line_after_a_field_is_the_objective_unless_it_is_indented():
    spec = read("Fix it\nconstraints: keep the API\n  and the CLI\nAlso update the docs")
    assert (spec.objective, spec.contract.constraints) == (
        "Fix it\nAlso update the docs",
        "keep the API\nand the CLI",
    )


def test_a_sibling_bullet_is_not_part_of_a_field():
    spec = read("Fix it\n- check: make\n- be quick\n- checks:\n- and careful")
    assert (spec.objective, spec.checks) == ("Fix it\n- be quick\n- and careful", ("make",))


def test_a_prohibition_stays_one():
    spec = read("Go\nmust not: add dependencies\nDo not change:\n- the schema\n- the API\npreserve: order")
    assert spec.contract.constraints == (
        "must not: add dependencies\nDo not change:\n- the schema\n- the API\npreserve: order"
    )


def test_a_list_goes_on_after_a_field_inside_it():
    spec = read("Go\nconstraints:\n- must not: add dependencies\n- keep the API")
    assert spec == GoalSpec("Go", Contract(constraints="must not: add dependencies\n- keep the API"))


@pytest.mark.parametrize(
    ("text", "subgoals"),
    [
        (
            "## Acceptance criteria\n\n1. Times are UTC\n\n2. Totals add up",
            ["Times are UTC", "Totals add up"],
        ),
        ("criteria:\n- [ ] one\n- [x] two", ["one", "two"]),
        ("subgoals:\none\ntwo", ["one", "two"]),
        ("subgoals: one\n- two", ["one", "two"]),
        ("Subgoal 1: one, whole\nSub-goal 2: two", ["one, whole", "two"]),
        ("subgoals:\n- one\n  wrapped\n- two\n  - detail", ["one\nwrapped", "two\n- detail"]),
        (
            "## Criteria\nNone of these happens:\n- a crash\n- a hang",
            ["None of these happens:\n- a crash\n- a hang"],
        ),
    ],
)
def test_subgoals(text, subgoals):
    assert read(f"Go\n{text}") == GoalSpec("Go", subgoals=tuple(subgoals))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no objective"),
        (" \n<!-- later -->\n", "no objective"),
        ("--max-turns 3\ncheck: make", "no objective"),
        ("я" * (MAX_GOAL_BYTES // 2 + 1), "over 64 KB"),
        ("F\0i\0x\0", "UTF-8"),
        ("Go\n\n--tokens lots", "Line 3: --tokens"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_refusals(text, message):
    with pytest.raises(GoalwardError, match=message):
        read(text)


def test_a_goal_of_the_largest_size_is_read_whole():
    text = "x" * (MAX_GOAL_BYTES - 4) + " end"
    assert read(text).objective == text
