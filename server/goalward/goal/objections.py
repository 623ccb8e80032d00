"""What a reviewer found. Only a test that Goalward has seen fail holds a goal up."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from goalward.goal.evidence import Finding
from goalward.goal.records import replace
from goalward.goal.text import counted

MOST_ROUNDS = 2
EVADED = "review-test-evaded"  # the rule of a finding


class Objection(Struct, frozen=True):
    """A reviewer's complaint.

    `open` and `mended` mean that its test was seen to fail. An `opinion` has no test, or one that did not
    fail.
    """

    claim: str
    state: Literal["untried", "open", "mended", "opinion"] = "opinion"
    why: str = ""  # why it is only an opinion
    # The goal's words that call for the test. If empty, the test passed on the old source instead.
    quote: str = ""
    path: str = ""
    content: str = ""  # that file's contents, with the test
    added: str = ""  # the lines that the reviewer added to the file
    replaces: str = ""  # the file's digest before those lines, or empty if the file is new
    command: str = ""  # the check that failed
    failing: tuple[str, ...] = ()  # the tests that failed, where the runner names them
    output: str = ""
    placed: bool = False  # the test has been put into the workspace

    @property
    def key(self) -> str:
        """The key of the finding that asks the user about this objection's test."""
        return f"{EVADED}:{digest(f'{self.path} {self.added}'.encode())}"

    @property
    def was_shown(self) -> bool:
        return self.state in ("open", "mended")

    @property
    def grounds(self) -> str:
        return f'The goal says: "{self.quote}".' if self.quote else "It passes on the old source."

    def is_among(self, wrong: Collection[str]) -> bool:
        """Whether the user has overruled it.

        `wrong` has the keys of accepted findings and of tests called wrong.
        """
        tests = (key.partition("::") for key in wrong)
        return self.key in wrong or any(path == self.path and name in self.added for path, _, name in tests)

    def as_opinion(self, why: str) -> "Objection":
        return Objection(self.claim, "opinion", why)

    def concerns(self, found: Finding) -> bool:
        """Whether a guard's finding is about this test, which was not there at the start."""
        names_it = not found.test or found.test[-1] in self.added
        return found.path == self.path and bool(found.since) and names_it


class Round(Struct, frozen=True):
    """One finished review. `key` identifies the work and the goal that were reviewed."""

    key: str
    objections: tuple[Objection, ...] = ()


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()[:16]


def every(rounds: Sequence[Round]) -> Iterator[Objection]:
    return (objection for each in rounds for objection in each.objections)


def standing(rounds: Sequence[Round], wrong: Collection[str]) -> list[Objection]:
    """Those whose tests failed when they were last run, and that the user has not overruled."""
    return [each for each in every(rounds) if each.state == "open" and not each.is_among(wrong)]


def with_each(rounds: Sequence[Round], change: Callable[[Objection], Objection]) -> tuple[Round, ...]:
    return tuple(replace(each, objections=tuple(map(change, each.objections))) for each in rounds)


def summary(rounds: Sequence[Round], wrong: Collection[str], *, current: bool) -> str:
    """A sentence on what the reviewer found.

    `current` is whether the last round saw the work as it is now.
    """
    found = list(every(rounds))
    overruled = [each for each in found if each.was_shown and each.is_among(wrong)]
    mended = [each for each in found if each.state == "mended" and each not in overruled]
    counts = {
        "{} that the work now passes": (len(mended), "test"),
        "{} that you overruled": (len(overruled), "failing test"),
        "{} that no test bears out": (sum(each.state == "opinion" for each in found), "opinion"),
    }
    parts = [words.format(counted(count, noun)) for words, (count, noun) in counts.items() if count]
    parts += ["a test that still fails"] * bool(standing(rounds, wrong))
    said = f"The reviewer gave {', and '.join(parts)}." if parts else "The reviewer showed no fault."
    return said if current else f"{said} The latest changes were not reviewed."
