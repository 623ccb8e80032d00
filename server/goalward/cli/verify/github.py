"""`verify` in GitHub Actions: the base that the event implies, annotations, and the step's summary."""

import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from goalward.assess.git_subject import commit_named, is_shallow
from goalward.assess.verify import Report
from goalward.cli.output import Output
from goalward.goal.accepting import finding_id
from goalward.goal.assessment import describe_failure
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Finding
from goalward.goal.text import one_line
from goalward.views.escape import code_block, code_span, markdown, with_code
from goalward.workspace.git.command import MAY_FETCH, GitError, git

MOST_FINDINGS = 200  # GitHub drops a summary of more than 1 MiB
_HEADINGS = {"passed": "passed", "failed": "not done", "review": "needs a review"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def fetch_base(folder: Path, named: str | None) -> str:
    """The base's commit, with the history that joins it to HEAD. By default a runner's clone has neither."""
    shallow, wanted = is_shallow(folder), named or _base_of_event()
    for revision in () if shallow else (f"refs/remotes/origin/{wanted}", wanted):
        with suppress(GoalwardError):
            return commit_named(folder, revision)
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", *["--unshallow"] * shallow)
    remote_name = wanted.removeprefix("origin/")
    try:
        git(folder, "fetch", *options, "--end-of-options", "origin", remote_name, env=MAY_FETCH)
    except GitError as error:
        advice = "If the checkout keeps no credentials, give it `fetch-depth: 0`."
        raise GoalwardError(f"The base `{wanted}` could not be fetched. {advice} {error}") from None
    return commit_named(folder, "FETCH_HEAD")


def _base_of_event() -> str:
    """A push is compared with the default branch.

    Otherwise a second push would hide the first one's findings.
    """
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8"))
        if "pull_request" in event:  # its `base.sha` may be older than what the checkout was merged with
            return f"{event['pull_request']['base']['ref']}"
        if "merge_group" in event:
            return f"{event['merge_group']['base_sha']}"
        default = f"{event['repository']['default_branch']}"
        if "before" not in event or event["ref"] != f"refs/heads/{default}":
            return default
        if event["before"].strip("0"):
            return f"{event['before']}"
    except (OSError, ValueError, LookupError, TypeError):
        raise GoalwardError("No event of GitHub Actions names a base. Give --base.") from None
    raise GoalwardError("This is the branch's first push, so there is no base to compare it with.")


@contextmanager
def as_plain_text(output: Output, wanted: bool) -> Iterator[None]:
    """Turns workflow commands off.

    The runner obeys a line that starts with `::`, and the change controls what a check prints.
    """
    token = secrets.token_hex(16)
    if wanted:
        output.line(f"::stop-commands::{token}")
    try:
        yield
    finally:
        if wanted:
            output.line(f"::{token}::")


def annotation(level: str, message: str, **properties: object) -> str:
    given = {"title": "Goalward", **properties}
    named = (f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in given.items() if value)
    return f"::{level} {','.join(named)}::{message.translate(_IN_MESSAGE)}"


def publish(report: Report, warnings: Sequence[str], folder: Path, output: Output) -> None:
    warnings = (*warnings, *report.warnings)
    prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    if report.outcome != "passed":
        output.line(annotation("error", report.reason))
    for found in report.open[:MOST_FINDINGS]:
        level = "error" if found.severity == "weakens" else "warning"
        message = f"{found.message} If that is right, accept {finding_id(found)}."
        output.line(annotation(level, message, file=found.path and prefix + found.path, line=found.line))
    for warning in warnings:
        output.line(annotation("warning", warning))
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(file).open("a", encoding="utf-8") as summary:
            summary.write(_summary(report, warnings))


def _summary(report: Report, warnings: Sequence[str]) -> str:
    parts = [f"## Goalward: {_HEADINGS[report.outcome]}", with_code(one_line(report.reason, 2000))]
    if report.proof and (report.assessment.checks or report.assessment.measurement):
        parts.append(_bullets([report.proof.summary, *report.proof.facts[1:]]))
    for check in report.assessment.checks:
        if check.failed:
            parts += [with_code(f"The {describe_failure(check)}."), code_block(check.output)]
    if report.findings:
        rows = (_row(report, found) for found in report.findings[:MOST_FINDINGS])
        parts.append("\n".join(["| Id | Where | Finding | State |", "|---|---|---|---|", *rows]))
    if (more := len(report.findings) - MOST_FINDINGS) > 0:
        parts.append(f"The step's log has {more:,} more.")
    if ids := " ".join(map(finding_id, report.open[:MOST_FINDINGS])):
        parts += ["If these changes are right, add their ids to `accept`:", code_block(ids)]
    if warnings:
        parts.append(_bullets(warnings))
    return "\n\n".join(parts) + "\n"


def _row(report: Report, found: Finding) -> str:
    place = ":".join(str(part) for part in (found.path, found.line) if part)
    state = "Accepted" if found.key in report.accepted else found.cleared or "Needs a review"
    cells = (code_span(finding_id(found)), *map(markdown, (place, found.message, state)))
    return f"| {' | '.join(cells)} |"


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {with_code(one_line(line, 2000))}" for line in lines)
