"""Having a model write a plan's tasks."""

from goalward.goal.text import one_line
from goalward.judge.answers import Unreadable, clean, read_answer
from goalward.judge.quoting import Quoter
from goalward.judge.tries import Query, ask
from goalward.plans.proposal import ProposedTask
from goalward.ports import Model, ModelError

MOST_TASKS = 40
_MOST_CRITERIA = 8

INSTRUCTIONS = f"""\
You turn a plan into a checklist for a coding agent, which will do one task at a time. You have no tools. \
Cover all the work that the plan asks for and has not marked as done or put off, in its order, \
and add none. Each task is one change that can be finished and checked alone. Give at most {MOST_TASKS} \
tasks, and no commands. Write in the plan's language.

Answer with one JSON object and nothing else. If the text asks for no work, give an empty list.
{{"tasks": [{{
  "title": "one line that says what to do",
  "details": "what the plan says about it, in a sentence or two",
  "criteria": ["what is true when it is done"],
  "depends_on": [the numbers of the earlier tasks that it cannot be done without, counted from 1]
}}]}}"""

_TASK = {
    "title": {"type": "string"},
    "details": {"type": "string"},
    "criteria": {"type": "array", "items": {"type": "string"}},
    "depends_on": {"type": "array", "items": {"type": "integer"}},
}
_SCHEMA = {
    "type": "object",
    "properties": {
        "tasks": {"type": "array", "items": {"type": "object", "properties": _TASK, "required": [*_TASK]}}
    },
    "required": ["tasks"],
}


async def split(model: Model, text: str, *, retry_delay: float) -> list[ProposedTask]:
    """Raises ModelError. The text is never cut: a checklist for a part of it would pass for the whole."""
    quoter = Quoter()
    question = (
        f"# The plan\n{quoter.notice}\n{quoter.quote(text)}\n\n"
        "# Your answer\nGive the checklist for that plan, as the JSON object alone."
    )
    query = Query(INSTRUCTIONS, lambda _: question, 0, _SCHEMA)
    tasks = await ask(model, query, _read_tasks, retry_delay=retry_delay, spend=lambda _: None)
    if not tasks:
        raise ModelError("It found no work in it.")
    return tasks


def _read_tasks(answer: str) -> list[ProposedTask]:
    for found in reversed(read_answer(answer).objects):
        if isinstance(tasks := found.value.get("tasks"), list):
            if len(tasks) > MOST_TASKS:
                raise Unreadable(f"it has over {MOST_TASKS} tasks")
            return [_task(each, number) for number, each in enumerate(tasks, 1)]
    raise Unreadable("it holds no `tasks`")


def _task(value: object, number: int) -> ProposedTask:
    task = value if isinstance(value, dict) else {"title": value}
    if not (title := _line(task.get("title"), 200)):
        raise Unreadable(f"task {number} has no title")
    criteria = filter(None, (_line(each, 300) for each in _list(task.get("criteria"))))
    needs = (each for each in range(1, number) if each in _list(task.get("depends_on")))
    return ProposedTask(
        title, _line(task.get("details"), 1000), tuple(criteria)[:_MOST_CRITERIA], tuple(needs)
    )


def _line(value: object, most: int) -> str:
    return one_line(clean(value), most) if isinstance(value, str) else ""


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
