"""What the agent is told of a goal's measure."""

from goalward.goal.measured import at_the_start, best_of
from goalward.goal.state import Goal
from goalward.goal.text import fenced

RULE = (
    "Goalward runs it after each turn, and undoes a turn that makes the number worse or breaks a check. So "
    "end each turn on code that works, and leave the measure and its input as they are."
)


def measure_told(goal: Goal, said: str) -> list[str]:
    """The paragraphs about the measure. The last result is left out if the prompt has already `said` it."""
    if (start := at_the_start(goal)) is None:
        return []
    lead = f"The last number that this measure prints must meet the target of {start.target_text}:"
    parts = [f"{lead}\n{fenced(start.command)}\n{RULE}"]
    turn, best = goal.standing_turn, best_of(goal)
    found = turn.measurement if turn else None
    if turn and found and not turn.taken_back:
        parts += [] if str(found) in said else [str(found)]
    elif best and best.figure.samples:
        parts.append(f"On the files as they are, it gives {best.figure.in_full}.")
    figure = found.now if found else start.start if turn is None and not goal.last_turn else None
    if figure and figure.output.strip() and (figure.problem or len(figure.output.split()) > 2):
        when = "before the undoing" if turn and turn.taken_back else "now" if found else "at the start"
        parts.append(f"The end of its output {when}:\n{fenced(figure.output)}")
    return parts
