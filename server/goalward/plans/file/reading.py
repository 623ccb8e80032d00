"""From a plan file's bytes to its tasks."""

import codecs
import re
from collections import Counter
from typing import Literal

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.syntax.markdown import LINE_END
from goalward.goal.text import counted
from goalward.plans.file.markdown import read_markdown
from goalward.plans.file.model import Item, LeftOut, Plan
from goalward.plans.file.records.located import read_json, read_yaml
from goalward.plans.file.records.tasks import read_records

MAX_PLAN_BYTES = 2 * 1024 * 1024
MAX_TASKS = 1000
MAX_PARTS = 20_000  # of a Markdown plan, counted before it is read

_JSON = re.compile(r'[\ufeff\s]*(?:\[\s*)?\{\s*"')
_FRONT_MATTER = re.compile(r"[\ufeff\s]*---[ \t]*(?=[\r\n])(.*?[\r\n])---[ \t]*(?:\r\n?|\n|$)", re.S)
_PART = re.compile(r"^[ \t]{0,40}(?:[-*+]|#{1,6}|[0-9]{1,4}[.)]) |^\|", re.M)
_TASK_LIST = re.compile(r"[\r\n](?:todos|tasks):")


class NoTasksError(GoalwardError):
    """The file is text in which no task was found."""


def read_plan(content: bytes, name: str) -> Plan:
    """Raises GoalwardError unless it holds a task. `name` is the file's."""
    text = decoded(content, name)
    kind = format_of(text, name)
    if kind == "json":
        plan = read_records(text, read_json(text, name), name, MAX_TASKS)
    elif kind == "yaml":
        plan = read_records(text, read_yaml(text, 0, len(text), name), name, MAX_TASKS)
    elif len(_PART.findall(text)) > MAX_PARTS:
        raise GoalwardError(
            f"{name} has over {MAX_PARTS:,} headings, items and rows. Split it into several plans."
        )
    else:
        plan = _from_front_matter(text, name) or read_markdown(text, MAX_TASKS, name)
    if len(plan.items) > MAX_TASKS:
        raise GoalwardError(f"{name} has over {MAX_TASKS:,} tasks. Split it into several plans.")
    if not plan.items:
        shapes = (
            "A task is an object with a `title`, in a list such as `tasks`."
            if kind != "markdown"
            else "A task is a line such as `- [ ] Add a login page`, or a heading such as `### Task 1: …`."
        )
        advice = f"{shapes} To run the whole file as one goal, use --file."
        if plan.warnings or not text.strip("\ufeff \t\r\n"):
            raise GoalwardError(" ".join([f"{name} has no task.", *plan.warnings[:1], advice]))
        offer = "In a terminal or an editor, or with --yes, the judge's model proposes a checklist."
        raise NoTasksError(f"{name} has no task. {advice} {offer}")
    return replace(plan, title=plan.title or name, items=_with_distinct_ids(plan.items), name=name)


def format_of(text: str, name: str) -> Literal["json", "yaml", "markdown"]:
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or _JSON.match(text):
        return "json"
    return "yaml" if name.lower().endswith((".yaml", ".yml")) else "markdown"


def _from_front_matter(text: str, name: str) -> Plan | None:
    """Cursor lists a plan's tasks there, and explains them below."""
    found = _FRONT_MATTER.match(text)
    if not found or not _TASK_LIST.search(found[1]):
        return None
    plan = read_records(text, read_yaml(text, *found.span(1), name), name, MAX_TASKS, done="completed")
    if not plan.items:
        return None
    body = "\n".join(LINE_END.split(text[found.end() :])).strip()
    boxes = len(re.findall(r"(?m)^[ \t]*[-*+] \[ \]", body))
    line = len(LINE_END.findall(found[0]))
    below = LeftOut(line, "the text below the front matter", counted(boxes, "unticked item") * bool(boxes))
    context = "\n\n".join(filter(None, (plan.context, body)))
    return replace(plan, context=context, fields=body, left_out=(*plan.left_out, *[below] * bool(body)))


def decoded(content: bytes, name: str) -> str:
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
