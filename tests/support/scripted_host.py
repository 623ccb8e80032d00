"""A small Agent Host on loopback, whose agent and user a test plays by hand.

    async with ScriptedHost() as host:
        ...  # its address is `host.setting`
        chat = await host.prompted(1)     # the chat in which Goalward's first prompt has started
        chat.says("Done.")
        chat.ends()

As the real one does, it echoes a client's actions, starts a queued message when the chat is idle, and leaves
the queue standing after a stop or a resumable error. It ends a bare `/rename` at once: that is a note.
"""

import contextlib
import itertools
import json
from datetime import UTC, datetime
from http import HTTPStatus

from websockets.asyncio.server import broadcast, serve
from websockets.exceptions import ConnectionClosed

from tests.support.waiting import eventually

ROOT = "ahp-root://"
WINDOW = {"clientId": "window", "clientSeq": 1}
ARCHIVED = 64
ENDINGS = {"chat/turnComplete": "complete", "chat/turnCancelled": "cancelled", "chat/error": "error"}

_ids = (f"id-{number}" for number in itertools.count())


def user_message(text, **more):
    return {"text": text, "origin": {"kind": "user"}, **more}


class ScriptedHost:
    def __init__(self):
        self.token = "secret"
        self.version = "0.9.0"
        self.agents = [
            {"provider": name, "models": [{"id": "m", "name": "M"}]} for name in ("claude", "copilotcli")
        ]
        self.chats = {}  # by session
        self.subscribers = {}  # by channel
        self.subscribed = []  # every channel that was ever subscribed to
        self.resources = {}  # what `resourceRead` gives, by URI
        self.refusal = None  # why a queued message is rejected
        self.picker = {}  # what a window's input box has chosen. With None, a new chat is not shown at once
        self.port = 0

    async def __aenter__(self):
        def check_token(connection, request):
            if request.path != f"/?tkn={self.token}":
                return connection.respond(HTTPStatus.FORBIDDEN, "Forbidden")
            return None

        self._server = await serve(self._serve, "127.0.0.1", self.port, process_request=check_token)
        self.port = self._server.sockets[0].getsockname()[1]
        self.setting = f"ws://127.0.0.1:{self.port}?tkn={self.token}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._server.wait_closed()

    def new_chat(self, folder, session=None, provider="copilotcli", **config):
        chat = ScriptedChat(self, session or f"{provider}:/{next(_ids)}", folder, provider, config)
        self.chats[chat.session] = chat
        return chat

    def listed(self):
        return [chat.summary() for chat in self.chats.values()]

    async def prompted(self, number):
        def prompts():
            return [
                chat for chat in self.chats.values() for message in chat.messages if "attachments" in message
            ]

        await eventually(lambda: len(prompts()) >= number, f"prompt {number}")
        return prompts()[number - 1]

    def notify(self, channel, method, **params):
        message = json.dumps({"jsonrpc": "2.0", "method": method, "params": {"channel": channel, **params}})
        broadcast(self.subscribers.get(channel, ()), message)

    async def _serve(self, client):
        with contextlib.suppress(ConnectionClosed):
            async for data in client:
                message = json.loads(data)
                answer = self._answer(client, message["method"], message["params"])
                if "id" in message:
                    broadcast(
                        [client],
                        json.dumps({"jsonrpc": "2.0", "id": message["id"], **(answer or {"result": None})}),
                    )
        for clients in self.subscribers.values():
            clients.discard(client)

    def _answer(self, client, method, params):
        channel = params["channel"]
        chat = next((chat for chat in self.chats.values() if channel in (chat.session, chat.uri)), None)
        if method == "initialize":
            if self.version not in params["protocolVersions"]:
                return {
                    "error": {"code": -32005, "message": "No.", "data": {"supportedVersions": [self.version]}}
                }
            self.subscribers.setdefault(ROOT, set()).add(client)
            return {
                "result": {"protocolVersion": self.version, "snapshots": [{"state": {"agents": self.agents}}]}
            }
        if method == "listSessions":
            return {"result": {"items": self.listed()}}
        if method == "resourceRead":
            found = self.resources.get(params["uri"])
            return {"result": found} if found else {"error": {"code": -32008, "message": "Not found."}}
        if method == "createSession":
            created = self.new_chat(None, channel, params["provider"], **params["config"])
            created.folders, created.hidden = params["workingDirectories"], "_meta" in params
            created.draft = None if self.picker is None else user_message("", **self.picker)
        elif method == "disposeSession":
            chat.delete()
        elif method == "subscribe":
            if chat is None:
                return {"error": {"code": -32001, "message": "No such session."}}
            self.subscribers.setdefault(channel, set()).add(client)
            self.subscribed.append(channel)
            return {"result": {"snapshot": {"state": chat.state(channel), "fromSeq": 0}}}
        elif method == "unsubscribe":
            self.subscribers.get(channel, set()).discard(client)
        elif method == "dispatchAction" and chat:
            action = params["action"]
            chat.received.append(action)
            if self.refusal and action["type"] == "chat/pendingMessageSet":
                self.notify(channel, "action", action=action, rejectionReason=self.refusal)
            else:
                chat.apply(action, {"clientId": "goalward", "clientSeq": params["clientSeq"]})
        return None


class ScriptedChat:
    """A session with one chat. `messages` began its turns, and `received` is what Goalward dispatched."""

    def __init__(self, host, session, folder, provider, config):
        self.session, self.uri = session, f"ahp-chat:/{next(_ids)}"
        self.folders = [folder.as_uri()] if folder else []
        self.provider, self.config, self.hidden = provider, config, False
        self.messages, self.received, self.turns, self.queue = [], [], [], []
        self.notes = []
        self.own = {}  # more of the chat's state, such as a mode or folders that are not its session's
        self.archived = False
        self.turn = self.steering = self.draft = None
        self._host = host

    # The user

    def types(self, text, how="steering", **more):
        message = user_message(text, **more)
        if self.turn:
            self.apply(
                {"type": "chat/pendingMessageSet", "kind": how, "id": next(_ids), "message": message}, WINDOW
            )
        else:
            self.starts(message, WINDOW)

    def tries_again(self):
        self.apply({"type": "chat/turnResume", "turnId": self.turns[-1]["id"]}, WINDOW)

    async def is_told(self, words):
        return await eventually(lambda: next((n for n in self.notes if words in n), None), f"a note: {words}")

    def stops(self):
        self.ends("chat/turnCancelled", WINDOW)

    def delete(self):
        del self._host.chats[self.session]
        self._host.notify(ROOT, "root/sessionRemoved", session=self.session)

    def archive(self):
        self.archived = True
        self.apply({"type": "chat/isArchivedChanged", "isArchived": True}, WINDOW)

    def move(self):
        """To a new session."""
        del self._host.chats[self.session]
        self.session = f"{self.provider}:/{next(_ids)}"
        self._host.chats[self.session] = self
        self.apply({"type": "chat/moved"}, WINDOW)

    # The agent

    def starts(self, message, origin=None, **more):
        named = {"type": "chat/turnStarted", "turnId": next(_ids), "startedAt": _now()}
        self.apply({**named, "message": message, **more}, origin)

    def emit(self, action_type, origin=None, **fields):
        self.apply({"type": action_type, "turnId": self.turn["id"], **fields}, origin)

    def says(self, text):
        part = {"kind": "markdown", "id": next(_ids), "content": text}
        self.turn["responseParts"].append(part)
        self.emit("chat/responsePart", part=part)

    def calls(self, tool, given, *, asking=False, **more):
        """Returns the call's id."""
        named = {"toolCallId": next(_ids), "toolName": tool, **more}
        if tool == "bash":
            named["_meta"] = {"toolKind": "terminal"}
        written = given if tool == "bash" else json.dumps(given)
        call = {**named, "toolInput": written, "status": "pending-confirmation" if asking else "completed"}
        self.turn["responseParts"].append({"kind": "toolCall", "toolCall": call})
        self.emit("chat/toolCallStart", **named)
        self.emit("chat/toolCallReady", **named, toolInput=written, confirmed="not-needed")
        if asking:
            self.emit("chat/toolCallReady", **named, toolInput=written)
        return named["toolCallId"]

    def ends(self, how="chat/turnComplete", origin=None, **fields):
        self.emit(how, origin, **fields)

    def fails(self, kind, message, resumable=True):
        part = {"kind": "error", "error": {"errorType": kind, "message": message}, "resumable": resumable}
        self.turn["responseParts"].append(part)
        self.ends("chat/error", part=part)

    async def gets(self, action_type, number=1):
        def got():
            return [action for action in self.received if action["type"] == action_type]

        await eventually(lambda: len(got()) >= number, action_type)
        return got()[number - 1]

    # The host

    def summary(self):
        named = {"resource": self.session, "provider": self.provider, "workingDirectories": self.folders}
        named["chats"] = [{"resource": self.uri, "status": ARCHIVED if self.archived else 1}]
        return named | {"title": "", "status": 8 if self.turn else 1, "modifiedAt": _now()}

    def state(self, channel):
        if channel == self.session:
            return self.summary() | {"defaultChat": self.uri, "config": {"values": self.config}}
        pending = {"queuedMessages": self.queue, "steeringMessage": self.steering}
        return {"turns": self.turns, "activeTurn": self.turn, "draft": self.draft, **pending, **self.own}

    def apply(self, action, origin=None):
        kind = action["type"]
        channel = self.session if kind.startswith("session/") else self.uri
        self._host.notify(channel, "action", action=action, **({"origin": origin} if origin else {}))
        if kind in ("chat/turnStarted", "chat/pendingMessageRemoved"):
            gone = action.get("queuedMessageId") or action.get("id")
            self.queue = [pending for pending in self.queue if pending["id"] != gone]
            self.steering = None if self.steering and self.steering["id"] == gone else self.steering
        is_note = kind == "chat/turnStarted" and action["message"]["text"] == "/rename"
        if kind == "chat/turnResume":
            self.turn = {key: value for key, value in self.turns.pop().items() if key != "state"}
        elif kind == "chat/turnStarted":
            if is_note:
                self.notes.append(action["message"]["_meta"]["vscode.chat.systemInitiatedLabel"])
            else:
                self.messages.append(action["message"])
            self.turn = {
                "id": action["turnId"],
                "startedAt": _now(),
                "message": action["message"],
                "responseParts": [],
            }
        elif kind in ENDINGS and self.turn:
            self.turns.append(self.turn | {"state": ENDINGS[kind]})
            self.turn = None
        elif kind == "chat/pendingMessageSet" and action["kind"] == "steering":
            self.steering = action
        elif kind == "chat/pendingMessageSet":
            self.queue.append(action)
        elif kind == "chat/queuedMessagesReordered":
            self.queue.sort(key=lambda pending: pending["id"] not in action["order"])
        if kind in ("chat/turnStarted", "chat/turnResume", *ENDINGS):
            self._host.notify(
                ROOT, "root/sessionSummaryChanged", session=self.session, changes=self.summary()
            )
        if is_note:
            self.ends()
        elif kind == "chat/turnComplete" and self.steering:
            self.starts(self.steering["message"], queuedMessageId=self.steering["id"])
        elif kind.startswith(("chat/turnComplete", "chat/pendingMessage", "chat/queued")):
            failed = self.turns and self.turns[-1]["state"] == "error"
            failed = failed and self.turns[-1]["responseParts"][-1]["resumable"]
            if self.queue and not (self.turn or self.steering or failed):
                self.starts(self.queue[0]["message"], queuedMessageId=self.queue[0]["id"])


def _now():
    return datetime.now(UTC).isoformat()
