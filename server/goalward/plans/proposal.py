"""The file in which a model's tasks for a plan are proposed.

Nothing that the model wrote can act as a field.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax.markdown import LINE_END
from goalward.goal.syntax.reading import Exists
from goalward.goal.syntax.writer import write_goal
from goalward.goal.text import cut, one_line
from goalward.plans.file.fields import read_fields
from goalward.plans.file.ids import own_id
from goalward.plans.file.markdown import read_markdown
from goalward.plans.file.reading import format_of, read_plan
from goalward.plans.file.task_model import take_model

_QUOTED_CHARS = 10_000


class ProposedTask(Struct, frozen=True):
    """Each text is one line."""

    title: str
    details: str = ""
    criteria: tuple[str, ...] = ()
    needs: tuple[int, ...] = ()  # the numbers of earlier tasks


def origin_line(prose: str) -> str:
    """The proposal's first line. It holds a digest, so that a proposal for this very text is found again."""
    digest = hashlib.sha256(prose.encode()).hexdigest()[:12]
    return f"<!-- Tasks that a model proposed for the text {digest} -->\n"


def proposal_head(prose: str, name: str, exists: Exists) -> str:
    """The user's own checks, limits and constraints carry over. Raises GoalwardError for a bad one."""
    try:
        written = read_plan(prose.encode(), name)
    except GoalwardError:  # a key of YAML may look like a field, and is none
        written = read_markdown(prose if format_of(prose, name) == "markdown" else "", 0)
    model, own = take_model(written.fields)
    name = _inert(one_line(name))
    lead = f"The tasks below carry out the plan in `{name}`, which is quoted above."
    quoted = cut("\n".join(LINE_END.split(prose.removeprefix("\ufeff"))).strip(), _QUOTED_CHARS)
    fields = write_goal(replace(read_fields(own, exists), objective=lead))
    fields += f'\n--model "{model}"\n' if model else ""
    return f"{origin_line(prose)}# {_inert(one_line(written.title)) or name}\n\n{_fenced(quoted)}\n\n{fields}"


def proposal_text(head: str, tasks: Sequence[ProposedTask]) -> str:
    lines = (line for number, task in enumerate(tasks, 1) for line in _lines(task, number))
    return "\n".join([head, "## Tasks\n", *lines, ""])


def _lines(task: ProposedTask, number: int) -> Iterator[str]:
    needs = f" (depends on {', '.join(f'T{each}' for each in task.needs)})" * bool(task.needs)
    yield f"- [ ] T{number} {_inert(task.title)}{needs}"
    for marker, text in (("-", task.details), *(("- [ ]", each) for each in task.criteria)):
        if text:
            # Quoted, a line that reads like `check: …` or `1.1 …` is neither a field nor a task.
            line = f"  {marker} {_inert(text)}"
            yield line if _is_text(text, line) else f"  {marker} “{_inert(text)}”"


def _is_text(text: str, line: str) -> bool:
    if not text[0].isalpha() or own_id(text) or re.search("[:：]", text):
        return False
    try:
        return read_fields(line, lambda _: True) == GoalSpec("")
    except GoalwardError:
        return False


def _inert(text: str) -> str:
    """Disarms HTML comments, which would hide what follows, and flags, which are read wherever they stand."""
    return re.sub(r"(?<![\w`])[-–—]{1,2}[a-z][\w-]*", r"`\g<0>`", text.replace("<!--", "<!-"))


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"
