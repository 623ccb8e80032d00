"""The message of every commit that Goalward makes for a goal.

`git log` prints a message as it is, so whatever a terminal would obey is written out as text.
"""

import re

from goalward.goal.proof import Proof
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.plans.run import plan_of
from goalward.views.escape import terminal

_SUBJECT_CHARS = 72
_PARAGRAPH_CHARS = 1000
_OFFERED = re.compile(r"^\W{0,4}Commit message\W{0,2}:[*_\s`\"]*(.*?)[`\"*\s]*$", re.I | re.M)
_DEPENDENCY = re.compile(r"(?<=\S) \(depends on [^()]*\)$", re.I)


def message_of(goal: Goal, proof: Proof | None) -> str:
    """For the last turn's work. `proof` is that of the commit's own tree.

    The agent may word the subject, since only it can answer a hook about it.
    """
    turn = goal.last_turn
    assert turn, "only an assessed turn is committed"
    title = _DEPENDENCY.sub("", goal.spec.objective.strip().partition("\n")[0])
    offered = next(filter(None, reversed(_OFFERED.findall(turn.reply[-2000:]))), title)
    subject = _line(offered, _SUBJECT_CHARS)
    body = [title if subject != _line(title, _PARAGRAPH_CHARS) else ""]
    body += [f"{goal.part.name}." if goal.part.name else ""]
    body += [proof.summary if proof else ""]
    return "\n\n".join(filter(None, (subject, *(_line(part, _PARAGRAPH_CHARS) for part in body)))) + "\n"


def message_of_uncommitted(goal: Goal) -> str:
    """For what a worktree holds uncommitted when it is merged or removed, which may be a whole plan's."""
    if goal.last_turn and not plan_of(goal):
        return message_of(goal, None)
    objective = terminal(goal.title.strip())
    subject = _line(objective.partition("\n")[0], _SUBJECT_CHARS)
    return subject if subject == objective else f"{subject}\n\n{objective}"


def proof_paragraph(proof: Proof) -> str:
    return _line(proof.summary, _PARAGRAPH_CHARS)


def _line(text: str, limit: int) -> str:
    return one_line(terminal(" ".join(text.split())), limit)
