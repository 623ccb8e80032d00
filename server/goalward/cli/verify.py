"""`goalward verify`: its flags, its report and its exit code."""

import asyncio
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from goalward.app.adapters import AdapterFactory
from goalward.assess.git_subject import branch_point
from goalward.assess.review import ReviewError
from goalward.assess.verify import Report, verify
from goalward.cli.output import BAD_USAGE, PAUSED, Output
from goalward.cli.signals import on_signals
from goalward.commands.lineup import reviewer_for
from goalward.commands.request import Request, RunOptions
from goalward.commands.specifying import read_goal_file, specify
from goalward.config.home import Home
from goalward.config.load import load_settings
from goalward.config.providers import PROVIDERS, endpoint_for, secrets_of
from goalward.config.settings import Settings
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Usage
from goalward.goal.objections import every
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax import failing_with_any_line
from goalward.goal.syntax.measures import with_measure_flags
from goalward.ports import Model, ModelError
from goalward.runner.reviewer import AgentReviewer
from goalward.views.findings import finding_line, finding_object
from goalward.views.measure import measurement_object
from goalward.views.objections import objection_line, objection_objects

EXIT_CODES = {"passed": 0, "failed": 1, "review": 5}


def run_verify(text: str, flags: dict[str, Any], as_json: bool) -> int:
    output, spent = Output(as_json), list[Usage]()
    try:
        folder = Path.cwd().resolve()
        settings = load_settings(Home.find(), {})  # first, so that not even git inherits the judge's key
        base = branch_point(folder, flags["base"])
        spec, slips = _spec(text, flags, folder)
        output.warn(slips)
        report = asyncio.run(_verify(folder, base, spec, settings, flags, output, spent))
    except (GoalwardError, ModelError, OSError) as error:
        who = "judge" if isinstance(error, ModelError) else "reviewer" * isinstance(error, ReviewError)
        output.error(f"The {who} failed: {error}" if who else str(error))
        return BAD_USAGE
    except (KeyboardInterrupt, asyncio.CancelledError):
        output.error("Interrupted.")
        return PAUSED
    _print(report, base, slips, sum(spent, Usage()), output)
    return EXIT_CODES[report.outcome]


def _spec(text: str, flags: dict[str, Any], folder: Path) -> tuple[GoalSpec, tuple[str, ...]]:
    """With warnings about its text."""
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
        folder, base, spec, settings.goals, judge, secrets, static=static, reviewer=reviewer, tell=output.tick
    )


async def _reviewer(
    folder: Path, spec: GoalSpec, settings: Settings, flags: dict[str, Any], spent: list[Usage]
) -> AgentReviewer | None:
    """The setting alone does not make a plain run of the checks cost a conversation."""
    flag, runs_checks = flags["reviewer"], bool(spec.checks) and not flags["static"]
    if flag is None and not (spec.objective and runs_checks):
        return None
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
        record=lambda _, attempt: spent.append(attempt.usage),
    )


def _judge(settings: Settings) -> Model | None:
    if settings.judge.provider not in PROVIDERS:
        return None
    from goalward.models.endpoint import EndpointModel

    endpoint = endpoint_for(settings.judge, os.environ, None)
    return EndpointModel(endpoint.base_url, endpoint.model, endpoint.key, endpoint.timeout)


def _print(report: Report, base: str, slips: tuple[str, ...], spent: Usage, output: Output) -> None:
    outcome, reason, proof, evidence = report.outcome, report.reason, report.proof, report.assessment
    for check in evidence.checks:
        output.line(f"{'✗' if check.failed else '✓'} {check.command}", fg="red" if check.failed else "green")
        if check.failed:
            output.line(check.output, dim=True)
    for found in evidence.findings:
        output.line(finding_line(found), **({"dim": True} if found.cleared else {"fg": "yellow"}))
    if proof and (evidence.checks or evidence.measurement):
        output.line("\n  ".join([proof.summary, *proof.facts[1:]]))
    elif not evidence.checks:
        output.line("No check ran.", dim=True)
    if evidence.verdict and outcome != "failed":
        output.line(f"The judge says done: {evidence.verdict.reason}")
    if evidence.reviews:
        cost = f", {spent.cost:.2f} USD" if spent.cost else ""
        found_nothing = "" if any(every(evidence.reviews)) else ", and showed no fault"
        output.line(
            f"The reviewer spent {'~' * spent.estimated}{spent.generated:,} tokens{cost}{found_nothing}."
        )
    for each in every(evidence.reviews):
        output.line(objection_line(each), **({"fg": "red"} if each.was_shown else {}))
        if each.was_shown:
            output.line(f"{each.added.strip()}\n\n{each.output}", dim=True)
    output.warn(report.warnings)
    output.line(reason, bold=True)
    output.record(
        {
            "type": "verify",
            "outcome": outcome,
            "reason": reason,
            "base": base,
            "warnings": [*slips, *report.warnings],
            "proof": proof and proof.level,
            "proof_facts": proof.facts if proof else [],
            "measurement": measurement_object(evidence.measurement),
            "findings": [finding_object(found) for found in evidence.findings],
            "checks": [
                {
                    key: getattr(check, key)
                    for key in ("command", "outcome", "exit_code", "tests_run", "output")
                }
                for check in evidence.checks
            ],
            "objections": [
                described | {"test": each.added or None}
                for each, described in zip(
                    every(evidence.reviews), objection_objects(evidence.reviews, ()), strict=True
                )
            ],
            "reviewer_tokens": spent.generated if evidence.reviews else None,
            "verdict": evidence.verdict and asdict(evidence.verdict),
        }
    )
