"""What the user asked for."""

import re

from msgspec import Struct
from msgspec.structs import asdict


class Contract(Struct, frozen=True):
    outcome: str | None = None
    verification: str | None = None
    constraints: str | None = None
    boundaries: str | None = None
    stop_when: str | None = None


class Limits(Struct, frozen=True):
    """A goal's own limits. None means that it sets none."""

    tokens: int | None = None
    max_turns: int | None = None
    max_time: float | None = None  # seconds
    max_cost: float | None = None
    fresh_every: int | None = None  # turns in one conversation

    def overridden_by(self, other: "Limits") -> "Limits":
        return Limits(
            other.tokens or self.tokens,
            other.max_turns or self.max_turns,
            other.max_time or self.max_time,
            other.max_cost or self.max_cost,
            other.fresh_every or self.fresh_every,
        )


class GoalSpec(Struct, frozen=True):
    objective: str
    contract: Contract = Contract()
    checks: tuple[str, ...] = ()
    subgoals: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # the enforced boundary; `!` excludes
    limits: Limits = Limits()
    prove: bool | None = None  # None leaves it to the setting
    tests_may_change: tuple[str, ...] = ()  # patterns, as in `paths`
    measure: str | None = None  # a command that prints a number. It comes with a target
    target: str | None = None  # as written; see `parse_target`
    # These two come from the team's file.
    protected: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    context: str = ""  # What a plan says around its task. It is not a criterion.

    @property
    def commands(self) -> tuple[str, ...]:
        """All that runs after a turn."""
        return (*self.checks, self.measure) if self.measure else self.checks

    @property
    def enforced(self) -> tuple[str, ...]:
        """The patterns that are enforced: the boundary, plus an exclusion for each path that the team
        protects.
        """
        return (*self.paths, *(f"!{path}" for path in self.protected))

    @property
    def boundaries_are_paths(self) -> bool:
        """Whether the boundaries say no more than `paths` do."""
        return set(re.findall(r"[^\s,`]+", self.contract.boundaries or "")) - {"-"} == set(self.paths)

    def criteria(self) -> dict[str, str]:
        """What the judge rules on, by the name that it uses in `unmet`."""
        named = {"objective": self.objective, **asdict(self.contract)}
        del named["stop_when"]
        named |= {f"subgoal {number}": text for number, text in enumerate(self.subgoals, 1)}
        return {name: text for name, text in named.items() if text}
