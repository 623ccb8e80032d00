"""The stages that run the tests on other trees, and that ask the judge about changed expectations."""

from collections.abc import Callable
from pathlib import Path

from goalward.assess import clearing
from goalward.assess.copy.bench import Work
from goalward.assess.proof import prove
from goalward.checkpoints.ledger import Ledger
from goalward.checkpoints.view import BASE
from goalward.goal import events
from goalward.goal.assessment import open_findings
from goalward.goal.evidence import Usage
from goalward.goal.state import Goal
from goalward.judge.expectations import called_for
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.inspection import since_turns
from goalward.runner.redaction import scrubbed
from goalward.runner.resources import RunResources
from goalward.runner.snapshot_text import reader


async def prove_work(
    step_id: int, goal: Goal, resources: RunResources, checkpoints: Checkpoints
) -> events.Proved:
    assessment, folder = goal.assessment, Path(goal.folder)
    assert assessment, "the rules start a stage only for an assessment"

    async def export(destination: Path) -> None:
        await checkpoints.use(lambda ledger: ledger.export(destination, assessment.tree))

    def work(ledger: Ledger) -> Work:
        changed = [file.path for file in ledger.files(everyone=True) if file.path not in goal.outputs]
        versions, limit = ledger.versions(changed, everyone=True), resources.settings.goals.check_timeout
        return Work(
            folder, versions, export, limit, resources.env, resources.secrets, since_turns(goal, ledger)
        )

    subject = assessment.tree, goal.spec.checks, assessment.findings
    if resources.last_proof is None or resources.last_proof[0] != subject:
        shown = await prove(
            await checkpoints.use(work), assessment.checks, goal.baseline or (), assessment.findings
        )
        resources.last_proof = subject, *scrubbed(shown, resources.secrets)
    _, proof, findings = resources.last_proof
    return events.Proved(
        step_id, proof, clearing.as_configured(findings, folder, goal.spec, goal.policy.review)
    )


async def weigh(
    step_id: int,
    goal: Goal,
    resources: RunResources,
    checkpoints: Checkpoints,
    spend: Callable[[Usage], None],
) -> events.Result:
    assessment, settings = goal.assessment, resources.settings.goals
    assert assessment and resources.judge, "the rules start this stage only for an assessment with a judge"
    diff = await checkpoints.use(lambda ledger: ledger.diff(limit=settings.evidence_chars, everyone=True))
    quotes = await called_for(
        resources.judge,
        goal.spec,
        scrubbed(tuple(clearing.clearable(open_findings(goal))), resources.secrets),
        scrubbed(diff, resources.secrets),
        evidence_chars=settings.evidence_chars,
        retry_delay=settings.retry_delay,
        spend=spend,
        read=reader(checkpoints, Path(goal.folder), BASE, resources.secrets),
    )
    return events.Weighed(step_id, clearing.called_for_by_goal(assessment.findings, quotes))
