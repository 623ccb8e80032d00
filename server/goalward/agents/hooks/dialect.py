"""The JSON that a client gives its hooks, and the JSON that it takes back. All have the same outline."""

import hashlib
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from goalward.agents.call_times import asks_for_background
from goalward.agents.fields import Json, text
from goalward.agents.hooks.request import Message
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolCall, ToolKind
from goalward.goal.text import one_line

Output = dict[str, Any]

_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)$", re.MULTILINE)


class Dialect(ABC):
    @abstractmethod
    def read_message(self, event: Json) -> Message | None:
        """For any event. None for one that is to be left alone."""

    @abstractmethod
    def read_call(self, event: Json) -> HookCall: ...

    @abstractmethod
    def read_ending(self, event: Json, call: HookCall) -> None:
        """Notes on the call what it came to."""

    @abstractmethod
    def continue_with(self, prompt: str) -> Output: ...

    def call_id(self, event: Json) -> str:
        return text(event, "tool_use_id")

    def halt(self, reason: str) -> Output:
        """The answer to a tool call in a request that the user has stopped."""
        return deny_tool(reason)


def tool_call(
    name: str, given: object, kinds: Mapping[ToolKind, Iterable[str]], paths: Iterable[str | None]
) -> ToolCall:
    kind: ToolKind = next((kind for kind, names in kinds.items() if name in names), "other")
    named = tuple(dict.fromkeys(filter(None, paths)))
    command = (text(given, "command") or None) if kind == "execute" else None
    subject = command or ", ".join(named) or text(given, "query")
    digest = hashlib.sha256(json.dumps([name, given], sort_keys=True).encode()).hexdigest()
    title = one_line(f"{name} {subject}")
    return ToolCall(kind, title, named, command, digest, time.time(), leaves_job=asks_for_background(given))


def patched_files(patch: str) -> list[str]:
    return [path.strip() for path in _PATCHED_FILE.findall(patch)]


def block_message(reason: str) -> Output:
    return {"decision": "block", "reason": reason}


def deny_tool(reason: str) -> Output:
    return specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def specific(event: str, **fields: str) -> Output:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}
