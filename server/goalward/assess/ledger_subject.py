"""A goal's checkpoints as the subject of an assessment."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from goalward.assess.guards.change import Versions
from goalward.assess.subject import Whose
from goalward.checkpoints.view import BASE, LedgerView
from goalward.goal.evidence import FileChange

_MOST_EARLIER_TURNS = 20


class LedgerSubject(Struct, frozen=True):
    """From the ledger's base to its last snapshot.

    Give `tree` to keep reading that snapshot after a later one is taken.
    """

    ledger: LedgerView
    tree: str | None = None

    def files(self) -> tuple[FileChange, ...]:
        return self.ledger.files(everyone=True)

    def versions(self, whose: Whose, wanted: Callable[[str], bool]) -> Versions:
        return self.ledger.versions(wanted, everyone=whose == "all", doubtful=whose == "suspect")

    def since_turns(
        self, marks: Callable[[str], bool], wanted: Callable[[str], bool]
    ) -> Mapping[int, Versions]:
        return self.ledger.versions_since_turns(marks, wanted, _MOST_EARLIER_TURNS)

    def paths(self) -> Sequence[str]:
        return self.ledger.paths(self.tree)

    def read(self, paths: Collection[str], *, old: bool = False) -> Mapping[str, bytes]:
        return self.ledger.read(paths, BASE if old else self.tree)

    def diff(self, limit: int) -> str:
        return self.ledger.diff(limit=limit, everyone=True)

    def export(self, destination: Path) -> None:
        self.ledger.export(destination, self.tree)

    def unassessed(self) -> Sequence[str]:
        return ()
