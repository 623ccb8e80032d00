"""A goal's chat, opened: the connection, the session, and the chats of its subagents."""

import asyncio
import contextlib
from dataclasses import dataclass

from goalward.agents.ahp.chat import MARK, Chat
from goalward.agents.ahp.connection import SNAPSHOT, Connection, Subscriber
from goalward.agents.ahp.discovery import HostFinder
from goalward.agents.ahp.session import (
    Session,
    await_sign_in,
    choose_harness,
    conversation_of,
    has_open_chat,
    is_archived,
    is_busy,
    model_id,
)
from goalward.agents.ahp.watcher import list_sessions
from goalward.agents.failures import AgentFailure
from goalward.agents.fields import Json, field, items, text
from goalward.goal.errors import GoalwardError
from goalward.goal.prompts import folded
from goalward.ports import AgentSetup

BRIEF_LABEL = "Goal and evidence"
COMMANDS_NOTE = "A message that starts with /goalward is for Goalward, not for you: carry on with your work."


@dataclass
class Conversation:
    """A conversation with no goal, such as a judge's, is hidden from the user and deleted afterwards."""

    setup: AgentSetup
    connection: Connection
    session: Session
    chat: Chat
    model: str | None

    def __post_init__(self) -> None:
        self._family = {self.chat.uri}

    @classmethod
    async def open(
        cls, finder: HostFinder, harness: str, setup: AgentSetup, hear: Subscriber
    ) -> "Conversation":
        """Opens `setup.conversation` if the host still has it, and else a new one.

        No chat actions arrive before `follow`.
        """
        connection = await Connection.open(finder)
        try:
            uri, _, chat = (setup.conversation or "").partition(" ")
            await await_sign_in(connection, uri.partition(":")[0])  # until then it may not find its sessions
            session = await Session.join(connection, uri, hear, chat) if uri else None
            if session is None and chat and (home := await home_of(connection, chat)):
                session = await Session.join(connection, home, hear, chat)
            former, choices = await _choices_in(connection, None if uri else setup.follows)
            harness = session.harness if session else choose_harness(connection, former or harness)
            await await_sign_in(connection, harness)
            if session is None and uri:  # a window's own session does not name its harness in its address
                session = await Session.join(connection, uri, hear, chat)
            model = setup.model and model_id(connection, harness, setup.model)
            if session is None:
                listed = bool(setup.tools_command)
                session = await Session.create(connection, harness, setup.folder, hear, listed=listed)
            if chat not in (text(each, "resource") for each in items(session.state, "chats")):
                chat = text(session.state, "defaultChat")
            if not chat:
                raise AgentFailure("VS Code's Agent Host opened a session with no chat in it.", "unusable")
        except BaseException:
            await connection.close()
            raise
        opened = cls(setup, connection, session, Chat(connection, chat), model)
        opened.chat.choices = choices
        return opened

    @property
    def id(self) -> str:
        default = self.chat.uri == text(self.session.state, "defaultChat")
        return conversation_of(self.session.uri, None if default else self.chat.uri)

    @property
    def has_goal(self) -> bool:
        return bool(self.setup.tools_command)

    async def require_working(self) -> None:
        await self.session.require_working_in(self.setup.folder, self.chat.uri)

    def is_left_by(self, envelope: Json) -> bool:
        """Whether the action says that the chat was archived, or deleted, or moved to another session."""
        channel, action = text(envelope, "channel"), field(envelope, "action")
        kind = text(action, "type")
        if field(envelope, "rejectionReason") or channel not in (self.session.uri, self.chat.uri):
            return False
        if kind in ("session/isArchivedChanged", "chat/isArchivedChanged"):
            return field(action, "isArchived") is True
        return kind == "chat/moved" or (
            kind == "session/chatRemoved" and text(action, "chat") == self.chat.uri
        )

    async def follow(self, hear: Subscriber) -> None:
        if self.has_goal:
            self.session.offer_goal_tools()
        await self.connection.subscribe(self.chat.uri, hear, view={"turns": 5})
        for summary in filter(is_busy, items(self.session.state, "chats")):
            await self.follow_subagent(summary, hear)

    async def follow_subagent(self, summary: object, hear: Subscriber) -> None:
        """A subagent's approvals and edits show only in its own chat, so that is followed too."""
        if text(summary, "origin", "kind") == "tool" and text(summary, "origin", "chat") in self._family:
            self._family.add(text(summary, "resource"))
            with contextlib.suppress(GoalwardError):
                await self.connection.subscribe(text(summary, "resource"), hear)

    def send(self, prompt: str) -> str:
        """Returns its id in the queue. The chat shows the prompt's opening. The rest is attached."""
        opening, brief = folded(prompt) if self.has_goal else (prompt, "")
        message = {"text": opening, "origin": {"kind": "user"}, "_meta": {MARK: True}, **self.chat.choices}
        if self.model:
            message["model"] = {"id": self.model}
        if brief:
            self.session.name(brief.partition("\n")[0])
            attachment = {
                "type": "simple",
                "label": BRIEF_LABEL,
                "modelRepresentation": f"{brief}\n\n{COMMANDS_NOTE}",
            }
            message["attachments"] = [attachment]
        return self.chat.queue(message)

    async def close(self) -> None:
        try:
            if self.has_goal:
                self.session.leave()
            else:
                with contextlib.suppress(GoalwardError, TimeoutError):
                    await asyncio.wait_for(self.connection.request("disposeSession", self.session.uri), 5)
        finally:
            await self.connection.close()


async def home_of(connection: Connection, chat: str) -> str | None:
    """The session that has the chat now. The user can move a chat from one to another."""
    sessions = (each for each in await list_sessions(connection) if not is_archived(each))
    return next((text(each, "resource") for each in sessions if has_open_chat(each, chat)), None)


async def _choices_in(connection: Connection, conversation: str | None) -> tuple[str, Json]:
    """The harness, model and custom agent of a chat that is being left, so that the next keeps them."""
    uri, _, chat_uri = (conversation or "").partition(" ")
    if not uri:
        return "", {}
    await await_sign_in(connection, uri.partition(":")[0])
    session = await Session.join(connection, uri, lambda _: None)
    if session is None:
        return "", {}
    chat = Chat(connection, chat_uri or text(session.state, "defaultChat"))
    with contextlib.suppress(GoalwardError):
        state = await connection.subscribe(chat.uri, lambda _: None, view={"turns": 5})
        chat.apply({"type": SNAPSHOT, "state": state})
    connection.unsubscribe(chat.uri)
    connection.unsubscribe(uri)
    return session.harness, chat.choices
