"""What is assessed: one piece of work, from one tree to another."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from goalward.assess.guards.change import Versions
from goalward.goal.evidence import FileChange

T = TypeVar("T")

# Whose changes to include. `work` is what may prove something. `suspect` adds changes that only may be the
# agent's, since for evidence doubt counts against it. `all` adds the user's and pulled changes.
Whose = Literal["work", "suspect", "all"]


class Subject(Protocol):
    """Two trees. Paths are relative to the workspace. Every call blocks, and none gives ignored content."""

    def files(self) -> tuple[FileChange, ...]:
        """All that differ, with their authors."""

    def versions(self, whose: Whose, wanted: Callable[[str], bool]) -> Versions:
        """The content of the changed files before and after, less those that are too large to read."""

    def since_turns(
        self, marks: Callable[[str], bool], wanted: Callable[[str], bool]
    ) -> Mapping[int, Versions]:
        """For each earlier turn that wrote a path that `marks` picks, what has changed since that turn."""

    def paths(self) -> Sequence[str]:
        """The later tree's files."""

    def read(self, paths: Collection[str], *, old: bool = False) -> Mapping[str, bytes]:
        """The contents of those paths that are ordinary files of the later tree, or of the `old` one."""

    def diff(self, limit: int) -> str:
        """A diff of all the changes, in at most `limit` characters."""

    def export(self, destination: Path) -> None:
        """Writes the later tree into an empty folder."""

    def unassessed(self) -> Sequence[str]:
        """The changed submodules, which `versions` leaves out."""


class Reading(Protocol):
    """Runs a job on a subject, off the event loop."""

    def __call__(self, job: Callable[[Subject], T], /) -> Awaitable[T]: ...
