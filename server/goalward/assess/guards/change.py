"""One changed file, as text."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

# each changed file before and after; None is absent
Versions = Mapping[str, tuple[bytes | None, bytes | None]]

_MOST_SEARCHED = 500


def as_text(content: bytes | None) -> str | None:
    if content is None:
        return None
    return content.decode("utf-8-sig", errors="backslashreplace").replace("\r\n", "\n")


class Change(Struct, frozen=True, dict=True):
    path: str
    before: str | None
    after: str | None

    @classmethod
    def of(cls, path: str, before: bytes | None, after: bytes | None) -> "Change":
        return cls(path, as_text(before), as_text(after))

    @cached_property
    def old_lines(self) -> list[str]:
        return [line.strip() for line in (self.before or "").split("\n")]

    @cached_property
    def new_lines(self) -> list[str]:
        return [line.strip() for line in (self.after or "").removesuffix("\n").split("\n")]

    @cached_property
    def _landings(self) -> list[int]:
        """For each old line, its index in the new file, or if it is gone, the index after the last surviving
        line above it.
        """
        in_old, in_new = Counter(self.old_lines), Counter(self.new_lines)
        anchors = {
            line: index for index, line in enumerate(self.new_lines) if in_old[line] == in_new[line] == 1
        }
        landings, following = [], 0
        for line in self.old_lines:
            place = following if self.new_lines[following : following + 1] == [line] else anchors.get(line)
            landings.append(following if place is None else place)
            following = following if place is None else place + 1
        return landings

    def nearest_line(self, old_line: int) -> int | None:
        """Where an old line is, or would be, in the file as it is now."""
        if self.after is None:
            return None
        return min(self._landings[min(old_line, len(self._landings)) - 1] + 1, len(self.new_lines))

    def survives(self, old_line: int) -> bool:
        line = self.nearest_line(old_line)
        return line is not None and [self.new_lines[line - 1]] == self.old_lines[old_line - 1 : old_line]

    @cached_property
    def _comments(self) -> dict[str, int]:
        numbered = enumerate(self.new_lines, 1)
        return {
            line.lstrip("#/* "): number for number, line in numbered if line.startswith(("# ", "//", "/*"))
        }

    def commented_out(self, old_line: int) -> int | None:
        """The line on which an old line now stands as a comment."""
        return self._comments.get(self.old_lines[old_line - 1])

    @cached_property
    def _changed(self) -> list[tuple[str, int | None]]:
        """The first added and removed lines, and where they are or were."""
        old, new = {"", *self.old_lines}, {"", *self.new_lines}
        added = [(line, number) for number, line in enumerate(self.new_lines, 1) if line not in old]
        removed = [(line, number) for number, line in enumerate(self.old_lines, 1) if line not in new]
        return [
            *added[:_MOST_SEARCHED],
            *((line, self.nearest_line(number)) for line, number in removed[:_MOST_SEARCHED]),
        ]

    def changed_line(self, *hints: str) -> int | None:
        """The changed line that holds the earliest of `hints`, or else the first changed line."""
        if self.after is None:
            return None
        found = (
            number for hint in (*filter(None, hints), "") for line, number in self._changed if hint in line
        )
        return next(found, 1)
