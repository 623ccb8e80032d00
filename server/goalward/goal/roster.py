"""A goal's agents in the order of preference, and which of them can work."""

from msgspec import Struct

from goalward.goal.records import replace

MAX_SHIFTS = 50


class Absence(Struct, frozen=True):
    """Why an agent cannot work. It stands until the agent has finished a turn again."""

    error: str
    limited: bool  # True for a rate limit, False for a failure
    back_at: float  # from this time on, the work may be handed back from a fallback
    # When to ask it again if no other agent can work. None if it is not worth waiting for.
    retry_at: float | None = None
    dated: bool = False  # the provider named the reset
    times: int = 1  # how many absences in a row


class Member(Struct, frozen=True):
    """One agent with one model. `name` is for people, and holds no command line."""

    agent: str
    model: str | None
    name: str
    absence: Absence | None = None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.agent, self.model

    @property
    def due(self) -> float:
        absence = self.absence
        return 0.0 if absence is None else absence.back_at if absence.retry_at is None else absence.retry_at

    def is_ready(self, now: float) -> bool:
        return self.absence is None or self.absence.back_at <= now


class Shift(Struct, frozen=True):
    """A change of agent, before that turn."""

    turn: int
    name: str
    why: str


class Roster(Struct, frozen=True):
    """A goal that never had a fallback has no members."""

    members: tuple[Member, ...] = ()
    shifts: tuple[Shift, ...] = ()  # only the latest are kept

    @property
    def has_fallback(self) -> bool:
        return len(self.members) > 1

    def find(self, key: tuple[str, str | None]) -> Member | None:
        return next((member for member in self.members if member.key == key), None)

    def best(self, now: float) -> Member:
        """The first that is ready, or else the one that is due soonest."""
        ready = (member for member in self.members if member.is_ready(now))
        return next(ready, None) or min(self.members, key=lambda member: member.due)

    def with_absence(self, key: tuple[str, str | None], absence: Absence | None) -> "Roster":
        members = (replace(each, absence=absence) if each.key == key else each for each in self.members)
        return replace(self, members=tuple(members))

    def with_shift(self, shift: Shift) -> "Roster":
        return replace(self, shifts=(*self.shifts, shift)[-MAX_SHIFTS:])
