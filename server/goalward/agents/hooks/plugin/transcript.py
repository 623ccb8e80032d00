"""What a client's transcript tells that its hooks do not."""

from abc import ABC, abstractmethod
from pathlib import Path

from msgspec import Struct

from goalward.agents.fields import Json
from goalward.agents.hooks.records import Records
from goalward.agents.hooks.request import Message, RequestState
from goalward.goal.evidence import Usage


class CallResult(Struct, frozen=True):
    id: str
    failed: bool
    output: str = ""
    exit_code: int | None = None


class Transcript(ABC):
    """Whoever uses `said`, `results` or `usage` empties them."""

    # Of what was written before this process started, only lines that hold one of these still matter.
    lasting: tuple[bytes, ...]

    def __init__(self, path: Path) -> None:
        self.said: list[str] = []
        self.results: list[CallResult] = []
        self.usage = Usage()
        self.queued = 0  # messages that wait for the request to end
        self.has_own_goal = False  # the client's own /goal is running
        self.settled = False  # it ends as it must when the agent stops
        self._records = Records(path)
        self._opened = False

    async def read(self) -> None:
        opened, self._opened = self._opened, True
        earlier = [] if opened else await self._records.read_earlier(self._lasts)
        for record in (*earlier, *await self._records.read()):
            self._take(record)

    @abstractmethod
    def ending(self, message: Message, since: float) -> RequestState | None:
        """How that message's request has ended, if it did after that time with no hook to tell."""

    def is_typed(self, message: Message) -> bool:
        """False if the agent could have sent it. Ask once for each message."""
        return True

    @abstractmethod
    def _take(self, record: Json) -> None: ...

    def _lasts(self, line: bytes) -> bool:
        return any(word in line for word in self.lasting)
