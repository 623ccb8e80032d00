"""One shell command, from its words and flags to its exit code."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from goalward.cli.output import BAD_USAGE, PAUSED, Output
from goalward.cli.printer import in_background
from goalward.cli.terminal import reads_a_terminal
from goalward.commands import reading
from goalward.commands.picking import goal_for, picked_in_a_shell
from goalward.commands.request import Request, RunOptions
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError, NoHeadroomError
from goalward.goal.spec import Limits
from goalward.goal.state import Consent
from goalward.ownership.current import current_goal, nearest_folder, no_goal
from goalward.ownership.orphans import sweep_orphans
from goalward.store.goals import GoalStore
from goalward.views.status import status_object

LIMIT_NAMES = ("tokens", "max_turns", "max_time", "max_cost", "fresh_every")


def invoke(name: str, text: str, flags: dict[str, Any], as_json: bool) -> int:
    output = Output(as_json)
    try:
        return _invoke(name, text, flags, output)
    except OSError as error:
        place = error.filename or "the current folder or the state folder"
        output.error(f"Cannot use {place}: {error.strerror or error}.")
        return BAD_USAGE


def refuse(problem: str) -> int:
    """Bad usage, as JSON Lines."""
    Output(as_json=True).error(problem)
    invoke("status", "", {}, as_json=True)
    return BAD_USAGE


def _invoke(name: str, text: str, flags: dict[str, Any], output: Output) -> int:
    home, folder = Home.find(), Path.cwd().resolve()
    with closing(GoalStore(home.state)) as store:
        request = None
        try:
            sweep_orphans(store)
            folder = nearest_folder(store, folder)
            if (
                folder != Path.cwd().resolve()
                and not flags.get("goal")
                and name
                in (
                    "set",
                    "draft",
                    "clear",
                    "rollback",
                    "init",
                    "trust",
                )
            ):
                output.line(f"In {folder}, which has an unfinished goal:", dim=True)
            request = picked_in_a_shell(store, _request(name, text, folder, flags))
            return _carry_out(home, store, request, flags, output)
        except (GoalwardError, KeyboardInterrupt) as error:
            # Ctrl-C cancels a command, which may note what it leaves behind.
            interrupted = " ".join(["Interrupted.", *getattr(error.__context__, "__notes__", ())])
            output.error(error.message if isinstance(error, GoalwardError) else interrupted)
            with suppress(GoalwardError):
                goal = goal_for(store, request) if request else current_goal(store, folder)
                output.record(status_object(goal, folder))
            return PAUSED if isinstance(error, NoHeadroomError | KeyboardInterrupt) else BAD_USAGE


def _carry_out(home: Home, store: GoalStore, request: Request, flags: dict[str, Any], output: Output) -> int:
    if flags.get("dry_run") and request.options.propose:
        raise GoalwardError("--dry-run asks no model. --propose shows its tasks before it runs any.")
    if flags.get("dry_run"):
        from goalward.cli.dry_run import dry_run

        dry_run(home, request, output)
        return 0
    if request.name == "attach":
        from goalward.cli.attach import attach

        if (goal := goal_for(store, request)) is None:
            raise no_goal(store, request.folder)
        return attach(home, goal, output)
    if reading.only_reads(request) and not reading.needs_recovery(store, request):
        output.reply(request.name, reading.read(store, request))
        return 0
    from goalward.cli.foreground import run_command
    from goalward.commands.supervised import refuse_its_agent

    if request.name != "doctor":  # before any event loop: Codex's sandbox would make that hang
        refuse_its_agent(goal_for(store, request))
    if request.options.plan:
        from goalward.cli.splitting import with_tasks

        request = with_tasks(home, request, output)
    if request.name in ("set", "draft"):
        from goalward.cli.offers import with_answers

        request = with_answers(home, request)
    if request.name == "answer":
        from goalward.cli.answer_paths import from_current_folder

        request = from_current_folder(store, request)
    if request.name == "rollback" and not output.as_json and reads_a_terminal():
        from goalward.cli.rollback_preview import previewed

        request = previewed(home, request, output)
    if request.name == "clear" and not output.as_json:
        from goalward.cli.clearing import with_offer

        request = with_offer(store, request)
    with in_background():
        return run_command(home, request, output)


def _request(name: str, text: str, folder: Path, flags: dict[str, Any]) -> Request:
    source = None
    if (plan := flags.get("plan")) is not None:
        if not plan or text or flags.get("file"):
            raise GoalwardError("Give a plan as one file, with no other goal: `run --plan PLAN.md`.")
        source = str(Path(plan).resolve())
    elif flags.get("task"):
        raise GoalwardError("--task picks a task of a plan, so it needs --plan FILE.")
    elif flags.get("jobs") is not None:
        raise GoalwardError("--jobs runs a plan's tasks at once, so it needs --plan FILE.")
    elif flags.get("propose"):
        raise GoalwardError("--propose makes a checklist of a plan, so it needs --plan FILE.")
    elif file := flags.get("file"):
        from goalward.commands.specifying import read_goal_file

        if text:
            raise GoalwardError(f"Give the goal as text or with --file, not both. The text was: {text}")
        source = None if file == "-" else str(Path(file).resolve())
        text = read_goal_file(Path(file) if source else None)
    elif name in ("set", "draft") and re.fullmatch(r"(\S*[./\\])?goal\.md", text.strip(), re.IGNORECASE):
        raise GoalwardError(f"To run that goal file, use --file {text.strip()}.")
    consent = Consent(flags.get("approve"), flags.get("allow", ()))
    options = RunOptions(
        flags.get("agent"),
        flags.get("check", ()),
        _limits(flags),
        consent,
        prove=flags.get("prove", False),
        measure=flags.get("measure"),
        target=flags.get("target"),
        commit=flags.get("commit", False),
        plan=plan is not None,
        tasks=flags.get("task", ()),
        propose=flags.get("propose", False),
        jobs=1 if flags.get("jobs") is None else flags["jobs"],
        yes=flags.get("yes", False),
        model=flags.get("model"),
        fallbacks=flags.get("fallback", ()),
        reviewer=flags.get("reviewer"),
        fresh=flags.get("fresh", False),
        detach=flags.get("detach", False),
        worktree=flags.get("worktree", False),
    )
    return Request(name, text, folder, source=source, options=options, goal=flags.get("goal"))


def _limits(flags: dict[str, Any]) -> Limits:
    given = {name: flags[name] for name in LIMIT_NAMES if flags.get(name) is not None}
    if not given:
        return Limits()
    from goalward.goal.quantities import parse_cost, parse_count, parse_duration

    readers: dict[str, Callable[[str], float]] = dict(
        zip(LIMIT_NAMES, (parse_count, parse_count, parse_duration, parse_cost, parse_count), strict=True)
    )
    for name, value in given.items():
        try:
            given[name] = readers[name](value)
        except GoalwardError as error:
            raise GoalwardError(f"--{name.replace('_', '-')}: {error}") from None
    return Limits(**given)
