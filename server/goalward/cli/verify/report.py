"""What `verify` found, as lines for a person or one record for a script."""

from msgspec import to_builtins

from goalward.assess.verify import Report
from goalward.cli.output import Output
from goalward.goal.accepting import finding_id
from goalward.goal.evidence import Usage
from goalward.goal.objections import every
from goalward.views.findings import finding_line, finding_object
from goalward.views.measure import measurement_object
from goalward.views.objections import objection_line, objection_objects


def print_report(report: Report, base: str, slips: tuple[str, ...], spent: Usage, output: Output) -> None:
    outcome, reason, proof, evidence = report.outcome, report.reason, report.proof, report.assessment
    for check in evidence.checks:
        output.line(f"{'✗' if check.failed else '✓'} {check.command}", fg="red" if check.failed else "green")
        if check.failed:
            output.line(check.output, dim=True)
    for found in report.findings:
        if found.key in report.accepted or found.cleared:
            output.line(f"{'accepted, ' * (found.key in report.accepted)}{finding_line(found)}", dim=True)
        else:
            output.line(f"{finding_line(found)} [{finding_id(found)}]", fg="yellow")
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
    if outcome == "review" and report.open:
        output.line("If a change is right, add --accept with its id or its path, or --accept all.", dim=True)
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
            "findings": [
                finding_object(found) | {"accepted": found.key in report.accepted}
                for found in report.findings
            ],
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
            "verdict": evidence.verdict and to_builtins(evidence.verdict),
        }
    )
