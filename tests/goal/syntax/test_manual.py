import re
from pathlib import Path

from goalward.goal.syntax import FIELDS, LIMIT_FLAGS, read_goal

MANUAL = (Path(__file__).parents[3] / "docs" / "goals.md").read_text(encoding="utf-8")


def test_every_field_name_and_limit_is_listed():
    rows = re.findall(r"^\| `([a-z ]+)` \|[^|]+\|([^|]*)\|$", MANUAL, re.M)
    listed = {label: tuple(re.findall("`([^`]+)`", aliases)) for label, aliases in rows}
    assert listed == {field.label: field.aliases for field in FIELDS.values()}
    assert re.findall(r"^\| `(--[a-z-]+)` \|", MANUAL, re.M) == list(LIMIT_FLAGS)


def test_the_examples_read_without_a_mistake():
    examples = re.findall(r"^(`{3,})goal\n(.*?)^\1$", MANUAL, re.M | re.S)
    readings = [read_goal(text, lambda path: False) for _, text in examples]
    assert [(len(each.spec.checks), each.mistakes) for each in readings] == [
        (1, ()),
        (2, ()),
        (1, ()),
        (0, ()),
    ]
