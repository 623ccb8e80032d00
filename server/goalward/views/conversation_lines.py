"""What Goalward shows in Claude Code and Codex, as plain text. `command` is how it is addressed there."""

from collections.abc import Iterable

from goalward.goal.messages import Message
from goalward.goal.state import Goal, Question
from goalward.goal.text import one_line
from goalward.views.escape import terminal
from goalward.views.headline import final_proof, headline, mark, meaning
from goalward.views.status import next_steps, progress_text, reason, tokens_text

MOST_FACTS = 3


def outcome_line(goal: Goal, command: str) -> str:
    """For a goal that has stopped, or waits."""
    because, proof = worded([reason(goal).in_brief(500)], command), final_proof(goal)
    facts = [one_line(fact, 300) for fact in proof.facts[:MOST_FACTS]] if proof else []
    said = dict.fromkeys(part for part in (meaning(goal), *facts) if part not in because)
    if goal.status.kind == "blocked":
        way_on = "Reply here, and the goal goes on."
    elif goal.finished or goal.questions or command in because:
        way_on = ""
    else:
        way_on = f"Next: `{command} {next_steps(goal)[0]}`."
    lead = f"{mark(goal)} Goal {headline(goal)} · {progress_text(goal)} · {tokens_text(goal)} ·"
    return terminal(" ".join(filter(None, (lead, because, *said, way_on))))


def question_line(question: Question, command: str) -> str:
    answer = f"{command} answer {'|'.join(question.choices)} {question.id}"
    return terminal(f"? {one_line(question.text, 400)} `{answer}`")


def worded(lines: Iterable[Message], command: str) -> str:
    sentences = (
        line.with_sentences([each.sentence(f"{command} ") for each in line.remedies]) for line in lines
    )
    return terminal("\n".join(sentences).replace("`/goalward ", f"`{command} "))
