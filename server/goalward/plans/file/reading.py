"""From a plan file's bytes to its tasks."""

import codecs
from collections import Counter
from dataclasses import replace

from goalward.goal.errors import GoalwardError
from goalward.plans.file.markdown import read_markdown
from goalward.plans.file.model import Item, Plan
from goalward.plans.file.records import read_stories

MAX_PLAN_BYTES = 2 * 1024 * 1024
MAX_TASKS = 1000


def read_plan(content: bytes, name: str) -> Plan:
    """Raises GoalwardError unless it holds a task. `name` is the file's."""
    text = _decoded(content, name)
    is_json = name.lower().endswith(".json") or text.lstrip("\ufeff \t\r\n").startswith('{"')
    plan = read_stories(text, name) if is_json else read_markdown(text, MAX_TASKS)
    if len(plan.items) > MAX_TASKS:
        raise GoalwardError(f"{name} has over {MAX_TASKS:,} tasks. Split it into several plans.")
    if not plan.items:
        shapes = (
            "A task is an entry of `userStories`."
            if is_json
            else "A task is a line such as `- [ ] Add a login page`, or a heading such as `### Task 1: …`."
        )
        advice = f"{shapes} To run the whole file as one goal, use --file."
        raise GoalwardError(" ".join([f"{name} has no task.", *plan.warnings[:1], advice]))
    return replace(plan, title=plan.title or name, items=_with_distinct_ids(plan.items))


def _decoded(content: bytes, name: str) -> str:
    """A byte order mark stays, so that encoding the text gives the same bytes."""
    if len(content) > MAX_PLAN_BYTES:
        raise GoalwardError(f"{name} is over 2 MB. Split it into several plans.")
    if b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise GoalwardError(f"{name} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise GoalwardError(f"{name} is not UTF-8 text, at line {line}. Save it as UTF-8.") from None


def _with_distinct_ids(items: tuple[Item, ...]) -> tuple[Item, ...]:
    seen: Counter[str] = Counter()
    distinct = []
    for item in items:
        seen[name := item.task.id.casefold()] += 1
        again = replace(item.task, id=f"{item.task.id}~{seen[name]}") if seen[name] > 1 else None
        distinct.append(replace(item, task=again) if again else item)
    return tuple(distinct)
