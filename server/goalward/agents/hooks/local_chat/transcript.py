"""Follows the JSON Lines transcript that VS Code writes out before it runs a hook."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goalward.agents.hooks.records import Records, moment
from goalward.goal.text import estimate_tokens


@dataclass
class Round:
    """One model call. `text` stays None if the call failed."""

    began: float | None = None
    text: str | None = None
    tokens: int = 0
    calls_tools: bool = False
    ended: bool = False


class Transcript:
    """The rounds that were added since this object was made."""

    def __init__(self, path: Path) -> None:
        self.rounds: list[Round] = []
        self.failed_calls: set[str] = set()
        self._records = Records(path)

    @property
    def settled(self) -> bool:
        """Whether it ends as it must when the agent stops. A hook may start before the write is through."""
        return bool(self.rounds) and self.rounds[-1].ended and not self.rounds[-1].calls_tools

    async def read(self) -> list[str]:
        """Catch up, and return what the agent said meanwhile."""
        said = [self._take(record) for record in await self._records.read()]
        return [text for text in said if text]

    def _take(self, record: dict[str, Any]) -> str | None:
        match record:
            case {"type": "assistant.turn_start"}:
                self.rounds.append(Round(moment(record.get("timestamp"))))
            case {"type": "assistant.message", "data": {"content": str(text), **more}} if self.rounds:
                calls: Any = more.get("toolRequests") or []
                generated = [text, more.get("reasoningText"), *(call.get("arguments") for call in calls)]
                tokens = sum(estimate_tokens(str(part)) for part in generated if part)
                self.rounds[-1] = Round(self.rounds[-1].began, text, tokens, bool(calls))
                return text
            case {"type": "tool.execution_complete", "data": {"toolCallId": str(call), "success": False}}:
                self.failed_calls.add(call)
            case {"type": "assistant.turn_end"} if self.rounds:
                self.rounds[-1].ended = True
        return None
