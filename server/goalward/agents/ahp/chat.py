"""One chat on the host: where it stands, as its actions tell, and what a client can do to it."""

import asyncio
import re
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime

from goalward.agents.ahp.connection import SNAPSHOT, Connection
from goalward.agents.fields import Json, field, items, text

COMMAND = re.compile(r"^\s*/goalward(\s|$)", re.IGNORECASE | re.MULTILINE)
# The host loses a cancel that comes while it is handing a message to the Copilot runtime: the chat shows the
# turn as cancelled, and the agent works on unseen. A second cancel of the same turn does stop it.
RECANCEL_SECONDS = (0.4, 1.0)
YOUNG_SECONDS = 5.0
MARK = "goalward.prompt"
NOTE = "vscode.chat.systemInitiatedLabel"  # see `notes.py`
ENDINGS = {"complete": "chat/turnComplete", "cancelled": "chat/turnCancelled", "error": "chat/error"}


def is_command(message: object) -> bool:
    return is_from_user(message) and COMMAND.match(text(message, "text")) is not None


def is_note(message: object) -> bool:
    return bool(field(message, "_meta", MARK) and field(message, "_meta", NOTE))


def times_tried_again(turn: object) -> int:
    """The chat's "Try Again" takes a failed turn up again, under the same id and with its error in it."""
    errors = sum(text(part, "kind") == "error" for part in items(turn, "responseParts"))
    return max(0, errors - (text(turn, "state") == "error"))


def is_from_user(message: object) -> bool:
    """An agent can write to a chat too, and Goalward's prompts quote what an agent wrote."""
    return text(message, "origin", "kind") == "user" and not field(message, "_meta", MARK)


def queued_in(state: object) -> list[object]:
    """The queued messages, without the steering messages that VS Code 1.151 lists among them."""
    return [each for each in items(state, "queuedMessages") if text(each, "kind") != "steering"]


def _can_be_tried_again(error: object) -> bool:
    """After any other error the host starts a queued message itself, so Goalward must not start it again."""
    return field(error, "resumable") is True


class Chat:
    def __init__(self, connection: Connection, uri: str) -> None:
        self.uri = uri
        self.turn: str | None = None  # the id of the running one
        self.queued: dict[str, object] = {}
        self.steering: str | None = None  # the id of a message that is about to break into the turn
        self.choices: Json = {}  # the model and the custom agent that the user last chose here
        self.failed = False  # its last turn failed and can be tried again, which holds the queue up
        self.in_window = False  # a window has shown it, and has said what its input box holds
        self._steering_message: object = None
        self._started = time.monotonic()
        self._connection = connection

    def apply(self, action: object) -> None:
        key, steers = text(action, "id"), text(action, "kind") == "steering"
        match text(action, "type"):
            case kind if kind == SNAPSHOT:
                self._begin_with(field(action, "state"))
            case "chat/turnStarted" | "chat/turnResume":
                self.turn, self.failed = text(action, "turnId"), False
                self._started = time.monotonic()
                self._forget(text(action, "queuedMessageId"))
                self._note_choices(field(action, "message"))
            case kind if kind in ENDINGS.values() and text(action, "turnId") == self.turn:
                self.turn, self.failed = None, _can_be_tried_again(field(action, "part"))
            case "chat/truncated":
                self.turn, self.failed = None, False
            case "chat/pendingMessageSet" if steers:
                self.steering, self._steering_message = key, field(action, "message")
            case "chat/pendingMessageSet":
                self.queued[key] = field(action, "message")
            case "chat/pendingMessageRemoved":
                self._forget(key)
            case "chat/queuedMessagesReordered":
                order = (key for key in map(text, items(action, "order")) if key in self.queued)
                self.queued = {key: self.queued[key] for key in order} | self.queued
            case "chat/draftChanged":
                self.in_window = True
                self._note_choices(field(action, "draft"))

    def queue(self, message: object) -> str:
        """Queues a message.

        The host starts it when the chat is idle, so it never displaces a turn of the user's.
        """
        key = str(uuid.uuid4())
        self.act("chat/pendingMessageSet", kind="queued", id=key, message=message)
        return key

    def withdraw(self, key: str) -> None:
        self.act("chat/pendingMessageRemoved", kind="queued", id=key)

    def move_queue(self) -> None:
        """Restarts the queue, which the host leaves standing after a stop or an error.

        Harmless if it is moving.
        """
        if self.turn or not self.queued:
            return
        if self.steering:  # its turn was stopped before it arrived, and it would block the queue for ever
            if not is_command(self._steering_message):
                first = self.queue(self._steering_message)
                self.act("chat/queuedMessagesReordered", order=[first])
                self.queued = {first: self._steering_message} | self.queued
            self.act("chat/pendingMessageRemoved", kind="steering", id=self.steering)
            self.steering = None
        if self.failed:
            self.failed = False
            key, message = next(iter(self.queued.items()))
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            self.act(
                "chat/turnStarted",
                turnId=str(uuid.uuid4()),
                startedAt=now,
                message=message,
                queuedMessageId=key,
            )
        else:
            self.act("chat/queuedMessagesReordered", order=[])

    def cancel(self) -> str | None:
        """Cancels the running turn. Returns its id if it began so recently that it needs `cancel_again`."""
        if self.turn:
            self.act("chat/turnCancelled", turnId=self.turn, duration=0)
        return self.turn if time.monotonic() < self._started + YOUNG_SECONDS else None

    async def cancel_again(self, turn: str | None) -> None:
        for delay in RECANCEL_SECONDS if turn else ():
            await asyncio.sleep(delay)
            if self.turn in (None, turn):
                self.act("chat/turnCancelled", turnId=turn, duration=0)

    async def round_trip(self) -> None:
        await self._connection.round_trip()

    def act(self, action_type: str, **fields: object) -> None:
        self._connection.dispatch(self.uri, action_type, **fields)

    def _begin_with(self, state: object) -> None:
        turns, active = items(state, "turns"), field(state, "activeTurn")
        self.turn = text(active, "id") or None
        self.queued = {text(each, "id"): field(each, "message") for each in queued_in(state)}
        self.steering = text(state, "steeringMessage", "id") or None
        self._steering_message = field(state, "steeringMessage", "message")
        self.in_window = field(state, "draft") is not None
        last = turns[-1] if turns and not active else None
        self.failed = text(last, "state") == "error" and any(
            map(_can_be_tried_again, items(last, "responseParts")[-1:])
        )
        for message in (*(field(turn, "message") for turn in (*turns, active)), field(state, "draft")):
            self._note_choices(message)

    def _forget(self, key: str) -> None:
        self.queued.pop(key, None)
        if key == self.steering:
            self.steering = None

    def _note_choices(self, message: object) -> None:
        if text(message, "origin", "kind") == "user":
            chosen = {
                "model": field(message, "model") or self.choices.get("model"),
                "agent": field(message, "agent"),
            }
            self.choices = {name: value for name, value in chosen.items() if value}


def replay(turn: object) -> Iterator[Json]:
    """The actions that would have built a turn of a snapshot, so that one reader serves both."""
    named = {"turnId": text(turn, "id")}
    if times_tried_again(turn):
        yield {"type": "chat/turnResume", **named}
    else:
        yield {"type": "chat/turnStarted", **named, "message": field(turn, "message")}
    error = None
    for part in items(turn, "responseParts"):
        call, kind = field(part, "toolCall"), text(part, "kind")
        if isinstance(call, dict):
            yield from ({**call, **named, **step} for step in _steps_of(call))
        elif kind == "error":
            error = part
        elif kind == "inputRequest" and not field(part, "response"):
            yield {"type": "chat/inputRequested", "request": field(part, "request")}
        else:
            yield {"type": "chat/responsePart", **named, "part": part}
    if usage := field(turn, "usage"):
        yield {"type": "chat/usage", **named, "usage": usage}
    if ending := ENDINGS.get(text(turn, "state")):
        yield {"type": ending, **named, "part": error}


def _steps_of(call: Json) -> Iterator[Json]:
    status = text(call, "status")
    yield {"type": "chat/toolCallStart", "replayed": True}
    if status != "streaming":
        confirmed = None if status == "pending-confirmation" else "not-needed"
        yield {
            "type": "chat/toolCallReady",
            "confirmed": confirmed,
            "over": status in ("completed", "cancelled"),
        }
    if status == "cancelled":
        yield {"type": "chat/toolCallConfirmed", "approved": False}
    elif status == "completed":
        yield {"type": "chat/toolCallComplete", "result": call}
