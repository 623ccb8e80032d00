"""The agent's own account of its work: the answer, where that is the work, or else its summary."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from goalward.goal.closing import final_report, split_reply
from goalward.goal.state import Goal, Turn
from goalward.plans.run import TaskState, tasks_of
from goalward.views.standing import is_undone


class Account(Struct, frozen=True):
    text: str
    is_the_work: bool = False

    @property
    def title(self) -> str:
        return "Answer" if self.is_the_work else "The agent's summary"


def accounts_of_tasks(goal: Goal, turns: Sequence[Turn]) -> Iterator[tuple[TaskState, Account]]:
    """The accounts of the tasks that are done."""
    by_number = {turn.number: turn for turn in turns}
    for task in (task for task in tasks_of(goal) if task.status == "done" and task.proof):
        if account := account_of(goal, [by_number[each] for each in task.turns if each in by_number]):
            yield task, account


def account_of(goal: Goal, turns: Sequence[Turn]) -> Account | None:
    """The account in the turns of a goal, or of one task.

    None if the agent said nothing in a turn that was not undone.
    """
    if not (standing := [turn for turn in turns if not is_undone(goal, turn)]):
        return None
    last, replies = standing[-1], [split_reply(turn.reply)[0] for turn in standing]
    reported = max((at for at, said in enumerate(replies) if final_report(said)), default=None)
    changed = any(file.author != "check" for turn in standing for file in turn.files)
    if is_the_work := last.outcome in ("done", "review") and not changed:
        # Begin at the longest reply, since a later one may only point at the answer or add to it.
        longest = max(range(len(replies)), key=lambda at: (len(replies[at]), at))
        told = replies[longest if reported is None else min(longest, reported) :]
    else:
        told = (
            replies[-1:] if reported is None else [final_report(replies[reported]), *replies[reported + 1 :]]
        )
    said = _words("".join(told))
    caveats = [each for each in last.offer.caveats if _words(each) not in said]
    text = "\n\n".join(filter(None, dict.fromkeys([*told, *caveats])))
    # the text may be published, so paths are made relative
    text = re.sub(rf"(?<![\w./-]){re.escape(goal.folder)}[/\\](?=[\w.])", "", text)
    return Account(text, is_the_work) if text else None


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text))
