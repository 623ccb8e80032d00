"""From a plan's file to the goal that runs it. Blocking."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct

from goalward.commands.request import Request
from goalward.commands.specifying import with_options
from goalward.config.team import TEAM_FILE
from goalward.goal.errors import GoalwardError
from goalward.goal.events import Specified
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal
from goalward.goal.suggestions import suggested_paths
from goalward.goal.text import listed
from goalward.plans.file.dependencies import circle_among
from goalward.plans.file.fields import read_fields, slips_in
from goalward.plans.file.ids import is_within
from goalward.plans.file.model import LeftOut
from goalward.plans.following import Followed, as_found
from goalward.plans.run import MAX_JOBS, Brief, PlanRun
from goalward.plans.schedule import MAX_CONTEXT_CHARS, brief_of, standing
from goalward.runner.plans.file import read_plan_file
from goalward.workspace.git.commits import Committer, head_commit
from goalward.workspace.paths.pattern import relative_path
from goalward.worktrees.making import require_commit
from goalward.worktrees.work import uncommitted

MAX_WARNINGS = 10
MOST_PARTS_NAMED = 12


class Planned(Struct, frozen=True):
    specified: Specified  # what the file sets for all tasks
    run: PlanRun  # its `whole` is still a placeholder
    followed: Followed
    briefs: tuple[Brief, ...]  # of the tasks that will run
    warnings: tuple[str, ...]

    @property
    def every_task_has_a_check(self) -> bool:
        return all(brief.checks or brief.measure for brief in self.briefs)

    def lack_of_checks(self) -> str:
        keys = {brief.key for brief in self.briefs if not (brief.checks or brief.measure)}
        ids = listed([task.id for task in self.run.tasks if task.key in keys])
        return f"There is no check for task {ids}, which can only be judged, and not proven."


def read_planned(request: Request) -> Planned:
    """Raises GoalwardError if it cannot be run."""
    assert request.source, "a plan comes from a file"
    if not 1 <= request.options.jobs <= MAX_JOBS:
        raise GoalwardError(f"--jobs takes a number from 1 to {MAX_JOBS}.")
    if request.options.propose:  # a shell or an editor would have swapped the plan for its checklist
        raise GoalwardError("--propose works only in a shell or an editor, where it can show its tasks.")

    def exists(path: str) -> bool:
        return os.path.lexists(request.folder / path)

    file, path = Path(request.source), relative_path(request.folder, request.source) or None
    name = path or file.name
    followed = as_found(read_plan_file(file, path or str(file)), name)
    plan = followed.plan
    unset = Goal("", str(request.folder), GoalSpec(plan.title), 0.0, "")
    run = PlanRun(unset, name, (), _picked(followed, request.options.tasks), request.options.jobs)
    run = replace(run, tasks=standing(followed, run))
    keys, tasks = [task.key for task in run.tasks if task.status == "pending"], followed.tasks()
    if circle := circle_among([tasks[key] for key in keys]):
        raise GoalwardError(f"These tasks of {name} depend on each other: {' → '.join(circle[:20])}.")
    written = replace(read_fields(plan.fields, exists), objective=plan.title)
    briefs = tuple(brief_of(followed, key, exists) for key in keys)
    slips = (
        slip
        for text in (plan.fields, *(tasks[key].fields for key in keys))
        for slip in slips_in(text, exists)
    )
    warnings = list(dict.fromkeys(islice(chain(plan.warnings, slips), MAX_WARNINGS)))
    warnings += plan.choices
    if plan.choices and not run.only:
        warnings.append(
            "If the plan is read wrongly, --propose has the judge's model write a checklist of it."
        )
    warnings += _not_taken(followed) if keys or any(part.holds for part in plan.left_out) else []
    if boxless := [tasks[key].id for key in keys if not plan.items[key - 1].boxes]:
        warnings.append(f"There is no box to tick for task {listed(boxless)}, so only this run records it.")
    if keys and not os.access(file, os.W_OK):
        raise GoalwardError(f"{name} is read-only, so its boxes cannot be ticked.")
    if run.in_worktrees:
        warnings += _about_worktrees(request.folder, name)
    if (request.options.commit or run.in_worktrees) and path not in Committer(request.folder).entries(
        head_commit(request.folder)
    ):
        warnings.append(f"{name} is not committed, so its ticks stay out of the commits.")
    given = set(request.options.checks)
    run = replace(run, file_checks=tuple(check for check in written.checks if check not in given))
    spec = with_options(written, request)
    if spec.measure:
        raise GoalwardError(f"A measure is for one task, not for a plan. In {name}, put it under its task.")
    offer = suggested_paths(replace(spec, objective=""), exists) if spec.contract.boundaries else ()
    return Planned(Specified(spec, paths=offer), run, followed, briefs, tuple(warnings))


def _not_taken(followed: Followed) -> Iterator[str]:
    """Warnings about the parts that are not tasks, first those that look like work or stand among them."""
    plan = followed.plan
    among = range(plan.items[0].line, plan.items[-1].line)

    def rank(part: LeftOut) -> tuple[bool, ...]:
        return part.has_open_boxes, part.line in among, "numbered" in part.holds, bool(part.holds)

    if parts := sorted(plan.left_out, key=rank, reverse=True):
        more = " A shell's --dry-run lists them all." * (len(parts) > MOST_PARTS_NAMED)
        yield f"Not taken as tasks: {listed(list(map(str, parts)), MOST_PARTS_NAMED)}.{more}"
    if len(plan.context) > MAX_CONTEXT_CHARS:
        yield (
            f"Of the text outside the tasks, the agent and the judge get {MAX_CONTEXT_CHARS:,} characters, "
            f"and {followed.name} has {len(plan.context):,}. The agent can read the rest in the file."
        )


def _about_worktrees(folder: Path, plan: str) -> list[str]:
    """Raises GoalwardError if none can be made."""
    require_commit(folder)
    left = [path for path in uncommitted(folder) if Path(path).name not in (Path(plan).name, TEAM_FILE)]
    fact = "Tasks that run at once start from the last commit, and do not see your uncommitted changes"
    return [f"{fact}: {listed(left)}."] if left else []


def _picked(followed: Followed, names: Sequence[str]) -> tuple[int, ...]:
    tasks = followed.tasks()
    keys = {task.id.casefold(): key for key, task in tasks.items()}
    picked = []
    for name in names:
        if name.casefold() not in keys and (parts := _open_parts(followed, name)):
            picked += parts
            continue
        if (key := keys.get(name.strip().casefold()) or keys.get(name.strip("# ").casefold())) is None:
            known = listed([task.id for task in tasks.values()], 20)
            raise GoalwardError(f"{followed.name} has no task {name}. Its tasks are {known}.")
        if followed.plan.items[key - 1].ticked:
            raise GoalwardError(f"Task {name} is ticked. To run it again, open its box first.")
        picked.append(key)
    return tuple(picked)


def _open_parts(followed: Followed, name: str) -> list[int]:
    """`2` picks `2.1` and `2.2`, and a tag picks its tasks."""
    return [
        key
        for key, item in enumerate(followed.plan.items, 1)
        if is_within(item.task.id.casefold(), name.casefold()) and not (item.ticked or item.task.dropped)
    ]
