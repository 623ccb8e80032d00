"""Which of a goal's warnings are still worth reading. The status object keeps them all."""

from goalward.goal.rules.results import baseline_warning
from goalward.goal.state import Goal

NOBODY_TO_ASK = (
    "Nobody is here to answer permission requests, so those that need a question will be denied. "
    "Use --allow COMMAND or --approve all to let them through."
)


def current_notes(goal: Goal) -> list[str]:
    stale = set() if goal.running else {NOBODY_TO_ASK}
    checks = goal.last_turn.checks if goal.last_turn else ()
    started = {check.command for check in checks if check.outcome != "not_started"}
    for check in goal.baseline or ():
        mended = check.outcome == "not_started" and check.command in started
        if goal.finished or mended or check.command not in goal.spec.checks:
            stale.add(baseline_warning(goal, check))
    return [text for text in goal.warnings if text not in stale]
