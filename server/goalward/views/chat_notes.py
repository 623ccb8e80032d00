"""What Goalward writes into a chat, as Markdown."""

from collections.abc import Sequence

from goalward.goal.chats import task_of
from goalward.goal.messages import Message
from goalward.goal.state import Goal, Question
from goalward.goal.text import counted, one_line
from goalward.plans.run import plan_of
from goalward.views.escape import code_block, code_span, markdown, with_code
from goalward.views.headline import headline, mark, meaning
from goalward.views.status import next_steps, progress_text, reason, tokens_text
from goalward.views.tasks import task_standing

PROGRAM = "/goalward "
MOST_QUESTIONS = 3
MOST_PROSE_LINES = 4


def outcome_note(goal: Goal) -> str:
    """The note for a goal that has stopped."""
    figures = markdown(f"{progress_text(goal)} · {tokens_text(goal)}")
    parts = [f"**{mark(goal)} Goal {headline(goal)}** · {figures}"]
    because = _worded(reason(goal).in_brief(500))
    parts.append(with_code(because if meaning(goal) in because else f"{meaning(goal)} {because}"))
    parts += map(_asked, goal.questions[:MOST_QUESTIONS])
    if more := goal.questions[MOST_QUESTIONS:]:
        parts.append(f"The Goal view has {counted(len(more), 'more question')}.")
    elif goal.status.kind == "blocked":
        parts.append("Reply here, and the goal goes on.")
    elif not goal.questions:
        parts.append("Next: " + ", ".join(code_span(PROGRAM + step) for step in next_steps(goal)[:3]))
    return "\n\n".join(parts)


def moved_note(goal: Goal, left: str, link: str) -> str:
    """The note for the conversation that the goal has `left`. `link` opens the new one."""
    key = task_of(goal, left)
    task = plan.task(key) if (plan := plan_of(goal)) and key is not None else None
    if task is None or (plan and plan.job(task.key)):
        return f"The goal goes on in [a new chat]({link}). What you type here reaches it."
    reach = "the plan" if task.status == "done" else "this task, which then goes on"
    standing = with_code(task_standing(goal, task))
    return (
        f"**Task {markdown(task.id)}** {standing}\n\n"
        f"The plan goes on in [a new chat]({link}). What you type here reaches {reach}."
    )


def answer_note(lines: Sequence[Message]) -> str:
    """A long answer is a list or a table, so it goes in a code block, which keeps its columns."""
    rows = "\n".join(map(_worded, lines)).strip().splitlines()
    if len(rows) > MOST_PROSE_LINES:
        return code_block("\n".join(rows))
    return "\n\n".join(map(with_code, rows))


def _worded(message: Message) -> str:
    return message.with_sentences([remedy.sentence(PROGRAM) for remedy in message.remedies])


def _asked(question: Question) -> str:
    answers = (code_span(f"{PROGRAM}answer {choice} {question.id}") for choice in question.choices)
    return f"{with_code(one_line(question.text, 400))} {' or '.join(answers)}"
