"""Joining the session that a goal's chat belongs to, or making one."""

import asyncio
import contextlib
import uuid
from pathlib import Path

from goalward.agents.ahp.calls import path_of
from goalward.agents.ahp.chat import COMMAND
from goalward.agents.ahp.connection import SNAPSHOT, Connection, RequestError, Subscriber
from goalward.agents.failures import AgentFailure
from goalward.agents.fields import Json, count, field, items, text
from goalward.agents.goal_tools import PREFIX, TOOLS
from goalward.agents.model_choice import choose_model
from goalward.goal.messages import Message, Remedy
from goalward.goal.text import listed, one_line
from goalward.workspace.paths.spelling import true_path

COPILOT = "copilotcli"
NO_SUCH_SESSION = -32001
BUSY, ARCHIVED = 8, 64  # bits of a status
SIGN_IN_SECONDS = 30.0  # a host that has just started has models only once a window has signed it in

IN_PLAN_MODE = (
    "This chat is in Plan mode, in which the agent changes nothing. "
    "Switch it to another mode, below the chat's input box, then try again."
)


def conversation_of(session: str, chat: str | None) -> str:
    """What a goal stores. `chat` is None for the session's default one."""
    return f"{session} {chat}" if chat else session


def folders_of(summary: object) -> list[Path]:
    paths = (path_of(text(uri)) for uri in items(summary, "workingDirectories"))
    return [true_path(Path(path)) for path in paths if path]


def project_of(summary: object) -> list[Path]:
    """The folder that it was opened for, although it may work in a worktree."""
    return folders_of({"workingDirectories": [text(summary, "project", "uri")]})


def is_busy(summary: object) -> bool:
    return bool(count(summary, "status") & BUSY)


def is_archived(summary: object) -> bool:
    return bool(count(summary, "status") & ARCHIVED)


def has_open_chat(summary: object, chat: str) -> bool:
    return any(text(each, "resource") == chat and not is_archived(each) for each in items(summary, "chats"))


class Session:
    def __init__(self, connection: Connection, uri: str, subscriber: Subscriber) -> None:
        self.uri = uri
        self.state: object = None  # as it was on joining
        self._title = ""
        self._connection = connection
        self._subscriber = subscriber

    @classmethod
    async def join(
        cls, connection: Connection, uri: str, subscriber: Subscriber, chat: str = ""
    ) -> "Session | None":
        """None if the user has deleted or archived it, or its `chat`, which by default is the first."""
        session = cls(connection, uri, subscriber)
        try:
            session.state = await connection.subscribe(uri, session._changed)
        except RequestError as error:
            if error.code != NO_SUCH_SESSION:
                raise
            return None
        chat = chat or text(session.state, "defaultChat")
        if is_archived(session.state) or (chat and not has_open_chat(session.state, chat)):
            connection.unsubscribe(uri)
            return None
        return session

    @classmethod
    async def create(
        cls, connection: Connection, harness: str, folder: Path, subscriber: Subscriber, *, listed: bool
    ) -> "Session":
        session = cls(connection, f"{harness}:/{uuid.uuid4()}", subscriber)
        await connection.request(
            "createSession",
            session.uri,
            provider=harness,
            workingDirectories=[folder.as_uri()],
            config={"isolation": "folder"},  # or it would work in a worktree of the host's
            **({} if listed else {"_meta": {"vscode.chat.ephemeralSession": True}}),
        )
        session.state = await connection.subscribe(session.uri, session._changed)
        return session

    @property
    def harness(self) -> str:
        return text(self.state, "provider")

    async def require_working_in(self, folder: Path, chat_uri: str) -> None:
        """Raises if the agent could not change the folder from that chat.

        A chat may have a mode and folders of its own, and the user or the agent can change them at any time.
        """
        session, chat = await asyncio.gather(*map(self._connection.state_of, (self.uri, chat_uri)))
        config = _config_of(session) | _config_of(chat)
        places = folders_of(chat) or folders_of(session)
        isolated = config.get("isolation") == "worktree"
        if isolated or not any(map(folder.is_relative_to, places)):
            where = (
                "a worktree of its own" if isolated else f"another folder ({listed(list(map(str, places)))})"
            )
            raise AgentFailure(
                f"This chat works in {where}, so its changes would not reach {folder}. "
                'Set the goal in a chat that works in the folder itself, or with "Goal: Set Goal".',
                "unusable",
            )
        # Copilot and Codex have a `mode`, and Claude a `permissionMode`.
        if any(key.lower().endswith("mode") and value == "plan" for key, value in config.items()):
            raise AgentFailure(IN_PLAN_MODE, "unusable")

    def offer_goal_tools(self) -> None:
        tools = [
            {"name": PREFIX + name, "description": tool["description"], "inputSchema": tool["input_schema"]}
            for name, tool in TOOLS.items()
        ]
        client = {"clientId": self._connection.client_id, "displayName": "Goalward", "tools": tools}
        self._connection.dispatch(self.uri, "session/activeClientSet", activeClient=client)

    def name(self, title: str) -> None:
        """Names the session, unless it has a name that says more than the command which set the goal."""
        if not self._title or COMMAND.match(self._title):
            self._title = one_line(title, 80)
            self._connection.dispatch(self.uri, "session/titleChanged", title=self._title)

    def leave(self) -> None:
        self._connection.dispatch(
            self.uri, "session/activeClientRemoved", clientId=self._connection.client_id
        )

    def _changed(self, envelope: Json) -> None:
        action = field(envelope, "action")
        if text(action, "type") == "session/titleChanged":
            self._title = text(action, "title")
        elif text(action, "type") == SNAPSHOT:
            self._title = text(action, "state", "title")
        self._subscriber(envelope)


def _config_of(state: object) -> Json:
    values = field(state, "config", "values")
    return values if isinstance(values, dict) else {}


def choose_harness(connection: Connection, wanted: str) -> str:
    offered = {text(agent, "provider"): text(agent, "displayName") for agent in connection.agents}
    if not wanted and offered:
        return COPILOT if COPILOT in offered else next(iter(offered))
    for harness, name in offered.items():
        if wanted.casefold() in (harness.casefold(), name.casefold()):
            return harness
    has = f"It has: {listed(list(offered))}." if offered else "It has none."
    raise AgentFailure(f"VS Code's Agent Host has no harness {wanted or COPILOT}. {has}", "unusable")


async def await_sign_in(connection: Connection, harness: str) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(SIGN_IN_SECONDS):
            while _needs_sign_in(_agent(connection, harness)) and not connection.reading.done():
                await asyncio.wait([connection.reading], timeout=0.1)
            return
    raise AgentFailure(
        Message.of(f"VS Code's Agent Host has no model for {harness}.", Remedy("sign_in")), "unusable"
    )


def model_id(connection: Connection, harness: str, wanted: str) -> str:
    models = items(_agent(connection, harness), "models")
    return choose_model(wanted, {text(model, "id"): text(model, "name") for model in models})


def _agent(connection: Connection, harness: str) -> object:
    return next((agent for agent in connection.agents if text(agent, "provider") == harness), None)


def _needs_sign_in(agent: object) -> bool:
    guarded = any(field(each, "required") is not False for each in items(agent, "protectedResources"))
    return guarded and not items(agent, "models")
