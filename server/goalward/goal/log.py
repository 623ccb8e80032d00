"""What was said in a goal's conversations, whole. The goal itself keeps only the latest, in brief."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from goalward.goal.evidence import CheckResult, ToolCall, Verdict
from goalward.goal.records import replace
from goalward.goal.state import Turn

MAX_REPLY_CHARS = 20_000  # of a reply in the goal itself

Kind = Literal["prompt", "tool_call", "reply", "failure", "check", "verdict", "outcome"]
Speaker = Literal["goalward", "user", "agent", "judge", "reviewer"]


class Entry(Struct, frozen=True):
    """One item of the log.

    As written, only the reply that ends a turn has a `turn`, because a plan numbers its turns as they end.
    `by_turn` fills in the rest.
    """

    kind: Kind
    by: Speaker
    text: str = ""
    at: float = 0.0
    turn: int | None = None
    task: int | None = None  # the key of the plan's task
    call: ToolCall | None = None
    check: CheckResult | None = None
    verdict: Verdict | None = None
    in_brief: bool = False  # it was rebuilt from the turn's stored record, because the log lacks it
    is_late: bool = False  # its text is the rest of the last turn's reply
    aside: bool = False  # it is about the turn before it, as a verdict is, and leads to no new one


def joined(entries: Iterable[Entry]) -> list[Entry]:
    """Appends words that arrived after a turn's end to that turn's reply."""
    whole: list[Entry] = []
    replies: dict[int | None, int] = {}  # for each task, the index of its latest reply
    late: dict[int, list[str]] = {}
    for entry in entries:
        if entry.is_late and entry.task in replies:
            late.setdefault(replies[entry.task], []).append(entry.text)
            continue
        if entry.turn:
            replies[entry.task] = len(whole)
        whole.append(entry)
    for at, words in late.items():
        whole[at] = replace(whole[at], text="".join([whole[at].text, *words]))
    return whole


def by_turn(entries: Iterable[Entry], turns: Sequence[Turn], tasks: dict[int, int]) -> list[Entry]:
    """Each turn's entries in order, with its checks and its outcome, and then those that no turn followed.

    `tasks` gives the task of each turn. A turn that the log lacks is told from its stored record.
    """
    grouped: dict[int, list[Entry]] = {}
    leading: dict[int | None, list[Entry]] = {}
    latest: dict[int | None, int] = {}
    for entry in entries:
        if entry.aside and entry.task in latest:
            grouped[latest[entry.task]].append(entry)
        else:
            leading.setdefault(entry.task, []).append(entry)
        if entry.turn:
            grouped[entry.turn], latest[entry.task] = leading.pop(entry.task, []), entry.turn
    told = []
    for turn in turns:
        own = grouped.get(turn.number) or [
            replace(each, at=turn.ended_at, task=tasks.get(turn.number), in_brief=True)
            for each in _recorded(turn)
        ]
        checks = [Entry("check", "goalward", check.output, check=check) for check in turn.checks]
        outcome = Entry("outcome", "goalward", f"{turn.outcome}. {turn.reason}".strip())
        in_order = [
            *(each for each in own if not each.aside),
            *(replace(each, at=turn.ended_at, task=own[0].task) for each in checks),
            *_once_each([each for each in own if each.aside]),
            replace(outcome, at=max(turn.ended_at, own[-1].at), task=own[0].task),
        ]
        told += [replace(each, turn=turn.number) for each in in_order]
    return [*told, *(replace(each, turn=None) for own in leading.values() for each in own)]


def _recorded(turn: Turn) -> Iterator[Entry]:
    for call in turn.tool_calls:
        yield Entry("tool_call", "agent", call.title, call=call)
    yield Entry("reply", "agent", turn.reply)
    if verdict := turn.verdict:
        yield Entry("verdict", "judge", verdict.reason, verdict=verdict, aside=True)


def _once_each(entries: list[Entry]) -> Iterator[Entry]:
    """Drops a repeated verdict. A cached verdict is logged again although the judge was not asked again."""
    for before, entry in zip([None, *entries], entries, strict=False):
        if not (before and entry.verdict and entry.verdict == before.verdict):
            yield entry
