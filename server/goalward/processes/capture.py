"""Keeps a bounded sample of a stream of any size: its start, its end, and failures in between."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from goalward.processes.printed import plain_text

_BLOCK = 65_536
_AROUND_FAILURE = 4_096
# Plain searches, so that a flood is read about as fast as it is printed.
_FAILURE_WORDS = (b"FAIL", b"rror", b"ERROR", b"panic", b"not ok")


@dataclass
class _Piece:
    start: int
    data: bytearray = field(default_factory=bytearray)

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class Capture:
    """Holds about `size` bytes each of the start, the failures and the end."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept = [_Piece(0)]
        self._room_for_failures = size
        self._recent: deque[_Piece] = deque()
        self._edge = bytearray()  # what came just before the recent blocks
        self._total = 0

    def add(self, data: bytes) -> None:
        if not self._recent or len(self._recent[-1].data) >= _BLOCK:
            self._recent.append(_Piece(self._total))
        self._recent[-1].data += data
        self._total += len(data)
        while self._total - self._recent[0].end >= self._size:
            self._sift(self._recent.popleft())

    @property
    def whole(self) -> bool:
        return len(self._pieces()) == 1

    def text(self, secrets: Sequence[str] = ()) -> str:
        """What was kept, as plain text with the gaps marked."""
        pieces = self._pieces()
        parts = []
        for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
            parts.append(
                plain_text(bytes(piece.data), secrets, cut_before=piece.start > 0, cut_after=bool(following))
            )
            if following:
                parts.append(f"\n[… {following.start - piece.end:,} bytes cut …]\n")
        return "".join(parts)

    def _pieces(self) -> list[_Piece]:
        pieces = [_Piece(0)]
        for piece in (*self._kept, *self._recent):
            _append(pieces, piece.start, piece.data)
        return pieces

    def _sift(self, block: _Piece) -> None:
        """Decide what to keep of a block that is no longer part of the end."""
        if block.start < self._size:
            _append(self._kept, block.start, block.data)
        elif self._room_for_failures > 0:
            # Include the edges of the neighbouring blocks, so that a failure on the border keeps its context.
            window = self._edge + block.data + self._recent[0].data[:_AROUND_FAILURE]
            found = [index for word in _FAILURE_WORDS if (index := window.find(word, len(self._edge))) >= 0]
            if found:
                start = max(0, min(found) - _AROUND_FAILURE)
                excerpt = window[start : max(found) + _AROUND_FAILURE]
                self._room_for_failures -= len(excerpt)
                _append(self._kept, block.start - len(self._edge) + start, excerpt)
        self._edge = block.data[-_AROUND_FAILURE:]


def _append(pieces: list[_Piece], start: int, data: bytearray) -> None:
    """Joins what touches or overlaps."""
    if start > pieces[-1].end:
        pieces.append(_Piece(start))
    pieces[-1].data += data[pieces[-1].end - start :]
