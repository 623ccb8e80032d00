"""Requests that were denied because nobody answered them, and how the agent and the user are told."""

import shlex

from msgspec import Struct

from goalward.goal.records import replace

WAY_ON = "Find another way, and do not ask for it again. If there is none, say exactly what you need."
MOST_DENIALS = 100
_MOST_TURNS = 50


class Denial(Struct, frozen=True):
    request: str  # as in "run `git push`"
    # The `--allow` entries that would permit it. If there are none, only `--approve all` would.
    allow: tuple[str, ...] = ()
    turns: tuple[int, ...] = ()
    tasks: tuple[str, ...] = ()  # in a plan, the ids of the tasks that asked

    @property
    def fact(self) -> str:
        return f"The request to {self.request} was denied, with nobody to approve it."

    @property
    def flags(self) -> str:
        return " ".join(f"--allow {shlex.quote(entry)}" for entry in self.allow) or "--approve all"

    def for_the_user(self) -> str:
        return f"{self.fact} `{self.flags}` would allow it."


def with_denial(denials: tuple[Denial, ...], denial: Denial, turn: int) -> tuple[Denial, ...]:
    """A request is listed once, and the latest comes last."""
    before = next((each for each in denials if each.request == denial.request), Denial(denial.request))
    turns = tuple(dict.fromkeys((*before.turns, turn)))[-_MOST_TURNS:]
    tasks = tuple(dict.fromkeys((*before.tasks, *denial.tasks)))
    others = (each for each in denials if each.request != denial.request)
    return (*others, replace(denial, turns=turns, tasks=tasks))[-MOST_DENIALS:]
