"""`goalward verify`: its flags and its exit code."""

import asyncio
import os
from pathlib import Path
from typing import Any

from goalward.assess.gate import with_gate
from goalward.assess.git_subject import branch_point, commit_named
from goalward.assess.review import Reviewer, ReviewError
from goalward.assess.verify import Report, verify
from goalward.cli.output import BAD_USAGE, PAUSED, Output
from goalward.cli.signals import on_signals
from goalward.cli.verify import github
from goalward.cli.verify.report import print_report
from goalward.commands.request import Request, RunOptions
from goalward.commands.specifying import read_goal_file, specify
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.config.providers import PROVIDERS, endpoint_for, secrets_of
from goalward.config.settings import Settings
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Usage
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax import failing_with_any_line
from goalward.goal.syntax.measures import with_measure_flags
from goalward.ports import Model, ModelError

EXIT_CODES = {"passed": 0, "failed": 1, "review": 5}


def run_verify(text: str, flags: dict[str, Any], as_json: bool) -> int:
    output, spent = Output(as_json), list[Usage]()
    for_github = flags["format"] == "github"
    try:
        if for_github and as_json:
            raise GoalwardError("Give --json or --format github, not both.")
        folder, home = Path.cwd().resolve(), Home.find()
        settings = load_settings(home, {})  # first, so that not even git inherits the judge's key
        named = _base(folder, flags["base"], for_github)
        base = branch_point(folder, named)
        spec, slips = _spec(text, flags, folder)
        spec, untrusted = with_gate(spec, folder, named, home.state, trusted=flags["trust"])
        with github.as_plain_text(output, for_github):
            output.warn((*slips, *untrusted))
            report = asyncio.run(_verify(folder, base, spec, settings, flags, output, spent))
            print_report(report, base, (*slips, *untrusted), sum(spent, Usage()), output)
        if for_github:
            github.publish(report, (*slips, *untrusted), folder, output)
    except (GoalwardError, ModelError, OSError) as error:
        who = "judge" if isinstance(error, ModelError) else "reviewer" * isinstance(error, ReviewError)
        said = f"The {who} failed: {error}" if who else str(error)
        if for_github and not as_json:
            output.line(github.annotation("error", said))
        else:
            output.error(said)
        return BAD_USAGE
    except (KeyboardInterrupt, asyncio.CancelledError):
        output.error("Interrupted.")
        return PAUSED
    return EXIT_CODES[report.outcome]


def _base(folder: Path, revision: str | None, for_github: bool) -> str:
    if for_github:
        return github.fetch_base(folder, revision)
    if revision is None:
        raise GoalwardError("Give --base: the commit or branch that the work began from.")
    return commit_named(folder, revision)


def _spec(text: str, flags: dict[str, Any], folder: Path) -> tuple[GoalSpec, tuple[str, ...]]:
    """The goal's spec, and warnings about its text."""
    if flags["file"] and text:
        raise GoalwardError(f"Give the goal as text or with --file, not both. The text was: {text}")
    if flags["file"]:
        text = read_goal_file(None if flags["file"] == "-" else Path(flags["file"]))
    elif not text.strip():
        if not all(map(str.strip, flags["check"])):
            raise GoalwardError("--check needs a command.")
        checks = tuple(dict.fromkeys(map(failing_with_any_line, flags["check"])))
        spec = GoalSpec("", checks=checks, prove=flags["prove"] or None)
        return with_measure_flags(spec, flags["measure"], flags["target"]), ()
    options = RunOptions(
        checks=flags["check"], prove=flags["prove"], measure=flags["measure"], target=flags["target"]
    )
    specified, warnings = specify(Request("set", text, folder, options=options))
    return specified.spec, warnings


async def _verify(
    folder: Path,
    base: str,
    spec: GoalSpec,
    settings: Settings,
    flags: dict[str, Any],
    output: Output,
    spent: list[Usage],
) -> Report:
    """`spent` gains what the reviewer spends."""
    static = flags["static"]
    if spec.prove and (static or not spec.commands):
        raise GoalwardError("Proof needs a check that is run: give --check, and leave out --static.")
    if task := asyncio.current_task():
        # Checks and copies must go too. A closing terminal signals twice, which must not cut that short.
        on_signals(("SIGTERM", "SIGHUP"), lambda _: task.cancelling() or task.cancel())
    judge, secrets = _judge(settings) if spec.objective else None, secrets_of(settings.judge)
    if spec.objective and not judge:
        output.line("The goal is not judged: that needs a provider with an address, not an agent.", dim=True)
    reviewer = await _reviewer(folder, spec, settings, flags, spent)
    return await verify(
        folder,
        base,
        spec,
        settings.goals,
        judge,
        secrets,
        static=static,
        accepts=flags["accept"],
        reviewer=reviewer,
        tell=output.tick,
    )


async def _reviewer(
    folder: Path, spec: GoalSpec, settings: Settings, flags: dict[str, Any], spent: list[Usage]
) -> Reviewer | None:
    """Without the flag, the configured reviewer is used only if there is a goal, so that a plain run of the
    checks costs no tokens.
    """
    flag, runs_checks = flags["reviewer"], bool(spec.checks) and not flags["static"]
    if flag is None and not (spec.objective and runs_checks):
        return None
    from goalward.app.adapters import AdapterFactory
    from goalward.commands.lineup import reviewer_for
    from goalward.runner.reviewer import AgentReviewer

    home = Home.find()
    agents = AdapterFactory(home, None)
    if (command := await reviewer_for(agents, folder, flag, settings)) is None:
        return None
    if not runs_checks:
        raise GoalwardError("A review needs a check that is run: give --check, and leave out --static.")
    return AgentReviewer(
        command,
        agents.make_agent,
        spec.checks,
        None if settings.agent.approve == "all" else settings.agent.allow,
        settings.goals.turn_timeout,
        private=(home.state,),
        answered=lambda attempt: spent.append(attempt.usage),
    )


def _judge(settings: Settings) -> Model | None:
    if settings.judge.provider not in PROVIDERS:
        return None
    from goalward.models.endpoint import EndpointModel

    endpoint = endpoint_for(settings.judge, os.environ, None)
    return EndpointModel(endpoint.base_url, endpoint.model, endpoint.key, endpoint.timeout)
