"""A plan that is prose, or is run with --propose: the judge's model proposes its tasks, in a new file."""

import asyncio
import itertools
import os
import secrets
from pathlib import Path

from msgspec import Struct

from goalward.app.adapters import AdapterFactory
from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.spec import Limits
from goalward.goal.text import counted, listed, one_line
from goalward.judge.split import split
from goalward.plans.file.fields import read_fields
from goalward.plans.file.reading import NoTasksError, decoded, read_plan
from goalward.plans.file.task_model import take_model
from goalward.plans.proposal import ProposedTask, origin_line, proposal_head, proposal_text
from goalward.ports import Editor
from goalward.processes.redaction import scrubbed
from goalward.processes.tree import MARKER, sweep
from goalward.runner.plans.file import read_plan_file

MAX_PROSE_CHARS = 200_000
RUN = "Run Them"


class Proposal(Struct, frozen=True):
    prose: Path
    file: Path
    titles: tuple[str, ...]

    @property
    def said(self) -> str:
        tasks = counted(len(self.titles), "task")
        return f"The judge's model proposed {tasks} for {self.prose.name}, in {self.file.name}."

    @property
    def kept(self) -> str:
        return f"Nothing was started. Edit {self.file.name} if you like, and run that as the plan."

    def running(self, request: Request) -> Request:
        return replace(request, source=str(self.file), options=replace(request.options, propose=False))


def prose_of(request: Request) -> str | None:
    """The text of the request's plan, if a model is to write its tasks.

    Without --propose, that is a plan with no tasks, and any other fault is left to whoever starts it.
    """
    if not (request.options.plan and request.source):
        return None
    name = Path(request.source).name
    if request.options.propose:
        return _to_rewrite(request, read_plan_file(Path(request.source), name), name)
    if request.options.tasks:
        return None
    try:
        read_plan(content := read_plan_file(Path(request.source), name), name)
    except NoTasksError:
        return decoded(content, name)
    except GoalwardError:
        pass
    return None


def _to_rewrite(request: Request, content: bytes, name: str) -> str:
    """Raises GoalwardError if a task has terms of its own, since a model's tasks could not keep them."""
    if request.options.tasks:
        raise GoalwardError("--propose writes new tasks, so it cannot go with --task.")
    try:
        tasks = [item.task for item in read_plan(content, name).items if not item.ticked]
    except GoalwardError:
        tasks = []
    if ids := [task.id for task in tasks if _has_terms(task.fields)]:
        raise GoalwardError(
            f"Task {listed(ids)} of {name} has a check, a limit or a model of its own, "
            "which --propose would lose. Move that outside the tasks, or pick tasks with --task."
        )
    return decoded(content, name)


def _has_terms(fields: str) -> bool:
    model, rest = take_model(fields)
    spec = read_fields(rest, lambda _: True)
    return bool(model or spec.checks or spec.measure or spec.limits != Limits())


async def propose(host: AdapterFactory, request: Request, prose: str) -> Proposal:
    """A proposal for the same text is offered again, with its ticks and the user's edits."""
    source = Path(request.source or "")
    if source in host.unsaved_files():
        raise GoalwardError(f"Save {source.name} first: a plan is run as it is on disk.")
    if len(prose) > MAX_PROSE_CHARS:
        raise GoalwardError(f"{source.name} is too long for a model to make a checklist of. Split it up.")
    file = await asyncio.to_thread(_place, source, origin_line(prose))
    if not await asyncio.to_thread(os.path.lexists, file):
        head = proposal_head(prose, source.name, lambda path: os.path.lexists(request.folder / path))
        text = proposal_text(head, await _asked(host, request, source.name, prose))
        try:
            with file.open("x", encoding="utf-8", newline="") as new:
                new.write(text)
        except OSError as error:
            raise GoalwardError(f"Cannot write {file.name}: {error.strerror}.") from None
    items = read_plan(read_plan_file(file, file.name), file.name).items
    return Proposal(source, file, tuple(item.task.title for item in items))


def _place(source: Path, origin: str) -> Path:
    """The proposal that begins with `origin`, or else the first name that is free."""
    names = (f"{source.stem}.tasks{f'-{n}' * (n > 1)}.md" for n in itertools.count(1))
    return next(
        file
        for file in map(source.with_name, names)
        if not os.path.lexists(file)
        or (file.is_file() and origin.strip().encode() in read_plan_file(file, file.name))
    )


async def _asked(host: AdapterFactory, request: Request, name: str, prose: str) -> list[ProposedTask]:
    settings, marker = host.settings(request.folder), f"split-{secrets.token_hex(4)}"
    keys, options = host.secrets(settings), request.options
    try:
        agent = host.choose_agent(options.agent or settings.agent.command)
        if not (model := host.make_judge(agent, settings, marker, {MARKER: marker}, options.model)):
            raise GoalwardError("The judge's provider is none.")
        try:
            return await split(model, scrubbed(prose, keys), retry_delay=settings.goals.retry_delay)
        finally:
            await model.close()
            await asyncio.to_thread(sweep, marker)
    except GoalwardError as error:
        lead = (
            f"No model could propose tasks for {name}. "
            if options.propose
            else f"{name} has no task, such as `- [ ] Add a login page`, and no model could propose any. "
            "To run the whole file as one goal, use --file. "
        )
        raise GoalwardError(scrubbed(error.message, keys).after(lead)) from None


async def with_tasks_agreed(host: AdapterFactory, editor: Editor, request: Request) -> Request:
    """In an editor. One that cannot ask takes the first choice, which starts nothing."""
    if (prose := await asyncio.to_thread(prose_of, request)) is None:
        return request
    proposal = await propose(host, request, prose)
    titles = listed([f"“{one_line(title, 60)}”" for title in proposal.titles], 6)
    question = f"{proposal.said} They are {titles}."
    if request.options.yes or await editor.choose(question, ["Not Now", RUN]) == RUN:
        return proposal.running(request)
    raise GoalwardError(proposal.kept)
