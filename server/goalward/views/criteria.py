"""The judge's ruling on each criterion, and the changes that serve no criterion, in Markdown."""

import re

from goalward.goal.evidence import Verdict
from goalward.goal.spec import GoalSpec
from goalward.goal.text import one_line
from goalward.views.escape import with_code

CRITERION_CHARS = 120


def verdict_lines(verdict: Verdict, spec: GoalSpec | None = None) -> list[str]:
    """Blocks to follow a list, each after an empty line.

    With `spec`, each criterion's text is shown beside its name.
    """
    criteria, lines = spec.criteria() if spec else {}, []
    rulings = {each.name: each for each in verdict.criteria}
    if rulings:
        lines += ["", "| Criterion | Judge | Evidence |", "|---|---|---|"]
        for name in {**criteria, **rulings}:
            ruling = rulings.get(name)
            word = "✗ not met" if name in verdict.unmet else "✓ met" if ruling else "not addressed"
            words = (
                f"{name.capitalize()}: {one_line(criteria[name], CRITERION_CHARS)}"
                if name in criteria
                else name
            )
            lines.append(f"| {_cell(words)} | {word} | {_cell(ruling.evidence if ruling else '')} |")
    if verdict.unrelated:
        lines += ["", "The judge found that these changes serve no criterion:", ""]
        lines += [f"- {with_code(change)}" for change in verdict.unrelated]
    return lines


def _cell(text: str) -> str:
    """A bar ends a cell even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", with_code(text))
