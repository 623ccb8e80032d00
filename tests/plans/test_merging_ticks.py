import json

import pytest

from goalward.plans.file.merging import merged, with_ticks_of
from goalward.worktrees.ticks import _merge_lines

BASE = "# Plan\n\n- [ ] Add a\n- [ ] Add b\n  - [ ] Step one\n- [ ] Add c\n"


def tick(text, *titles, mark="x"):
    for title in titles:
        text = text.replace(f"[ ] {title}", f"[{mark}] {title}")
    return text


def merge(ours, theirs, base=BASE, name="PLAN.md"):
    result = merged(name, base.encode(), ours.encode(), theirs.encode(), _merge_lines)
    return result and result.decode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "ours",
    [
        tick(BASE, "Add a", mark="X"),
        BASE.replace("- [ ] Add b", "- [ ] Add new\n- [ ] Add b"),
        BASE.replace("Add b\n", "Add b\n  Keep it short.\n"),
        BASE.replace("- [ ] Add a\n", ""),
        BASE.replace("Add c", "Add d"),
    ],
)
def test_a_tick_merges_with_whatever_changed_beside_it(ours, ending):
    base, ours = BASE.replace("\n", ending), ours.replace("\n", ending)
    assert merge(ours, tick(base, "Add b", "Step one"), base) == tick(ours, "Add b", "Step one")
    assert (
        merge(tick(base, "Add b", "Step one"), ours, base).lower() == tick(ours, "Add b", "Step one").lower()
    )


def test_no_tick_goes_to_a_task_or_a_step_that_was_not_done():
    done = tick(BASE, "Add b", "Step one")
    assert merge(reworded := BASE.replace("Add b", "Add bb"), done) == reworded
    more = BASE.replace("  - [ ] Step one", "  - [ ] Step zero\n  - [ ] Step one")
    assert merge(more, done) == tick(more, "Add b", "Step one")


def test_text_that_conflicts_still_does():
    assert merge(BASE.replace("Add a", "Add x"), tick(BASE, "Add c").replace("Add a", "Add y")) is None
    assert merge("one\n", "two\n", "none\n") is None
    assert (
        with_ticks_of("PLAN.md", BASE.encode(), f"{tick(BASE, 'Add a')}More.\n".encode(), BASE.encode())
        is None
    )


def test_stories_on_one_line_merge_too():
    def stories(*passing):
        return json.dumps(
            {"userStories": [{"id": id, "title": f"Add {id}", "passes": id in passing} for id in "ab"]}
        )

    assert merge(stories("a"), stories("b"), stories(), "prd.json") == stories("a", "b")
