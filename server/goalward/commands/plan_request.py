"""Turning `plan FILE` and `set --plan FILE` into the same `set` request."""

import re

from goalward.commands.request import Request
from goalward.commands.table import COMMANDS
from goalward.goal.records import replace

_PLAN_FLAG = re.compile(r"\s*--plan(?:[=\s]|$)")


def with_plan_read(request: Request) -> Request:
    """Any other request stays as it is. An editor gives the file as the `source`, and only flags as text."""
    flag = _PLAN_FLAG.match(request.text) if request.name == "set" and not request.source else None
    if request.name != "plan" and (request.literal or not flag):
        return request
    text = request.text[flag.end() :] if flag else request.text
    asked = COMMANDS["plan"].read(f"plan.md {text}" if request.source else text)
    source = request.source or str((request.folder / asked.file).resolve())
    given = request.options
    options = replace(
        given, plan=True, tasks=(*given.tasks, *asked.tasks), commit=given.commit or asked.commit
    )
    options = replace(options, propose=given.propose or asked.propose)
    options = options if asked.jobs is None else replace(options, jobs=asked.jobs)
    return replace(request, name="set", text="", source=source, options=options)
