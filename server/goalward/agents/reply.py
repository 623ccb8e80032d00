"""An agent's reply as it streams in, in bounded memory."""

from collections import deque

REPLY_CHARS = 200_000


class Reply:
    """Keeps the start and the end."""

    def __init__(self) -> None:
        self._head: list[str] = []
        self._tail: deque[str] = deque()
        self._head_room = REPLY_CHARS // 4
        self._tail_room = REPLY_CHARS - self._head_room
        self._dropped = 0

    def add(self, piece: str) -> None:
        if head := piece[: self._head_room]:
            self._head.append(head)
            self._head_room -= len(head)
        if rest := piece[len(head) :]:
            self._tail.append(rest)
            self._tail_room -= len(rest)
        while self._tail_room < 0:
            oldest = self._tail.popleft()
            if kept := oldest[-self._tail_room :]:
                self._tail.appendleft(kept)
            self._tail_room += len(oldest) - len(kept)
            self._dropped += len(oldest) - len(kept)

    def text(self) -> str:
        gap = f"\n[… {self._dropped:,} characters cut …]\n" if self._dropped else ""
        return "".join([*self._head, gap, *self._tail]).strip()
