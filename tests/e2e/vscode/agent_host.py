"""The real Agent Host of a code-server, and a second client of it that does what a user's window would."""

import contextlib
import itertools
import json
import threading
import uuid
from datetime import UTC, datetime

import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import unix_connect

from goalward.agents.ahp.chat import NOTE, is_note
from tests.e2e.vscode import copilot_service
from tests.support.waiting import until

ROOT = "ahp-root://"
TOKEN = "connection-token"


class AgentHost:
    def __init__(self, editor):
        self.home = editor.home
        self.socket = editor.home / "host.sock"
        self._editor = editor

    def process(self):
        def find():
            with contextlib.suppress(psutil.Error):
                return next((p for p in self._editor.processes() if "--type=agentHost" in p.cmdline()), None)
            return None

        return until(find, "the Agent Host's process")

    def entry(self, **changes):
        """What a desktop would publish."""
        endpoint = {"type": "socket", "path": str(self.socket)}
        named = {"schemaVersion": 2, "type": "editor", "pid": self.process().pid, "instanceId": "one"}
        return named | {"connectionToken": TOKEN, "endpoint": endpoint} | changes

    def publish(self, user_data, content=None):
        file = user_data / "agent-host" / "local-endpoint" / "entries" / "host.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content or json.dumps(self.entry()))
        return file

    def signed_in_client(self):
        def connected():
            with contextlib.suppress(OSError):
                return HostClient(self.socket)
            return None

        client = until(connected, "the Agent Host to listen")
        client.request("authenticate", ROOT, resource="https://api.github.com", token=copilot_service.TOKEN)
        return client


class HostClient:
    def __init__(self, socket):
        self._socket = unix_connect(str(socket), f"ws://localhost/?tkn={TOKEN}", max_size=None, legacy=True)
        self._numbers = itertools.count(1)
        self._answers = {}
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", ROOT, protocolVersions=["0.9.0"], clientId=str(uuid.uuid4()))

    def close(self):
        self._socket.close()

    def ask(self, method, channel, **params):
        number = next(self._numbers)
        self._send(id=number, method=method, params={"channel": channel, **params})
        return until(lambda: self._answers.pop(number, None), f"the answer to {method}")

    def request(self, method, channel, **params):
        answer = self.ask(method, channel, **params)
        assert "error" not in answer, answer
        return answer["result"]

    def act(self, channel, kind, /, **fields):
        params = {"channel": channel, "clientSeq": next(self._numbers), "action": {"type": kind, **fields}}
        self._send(method="dispatchAction", params=params)

    def state(self, channel):
        return self.request("subscribe", channel)["snapshot"]["state"]

    def sessions(self, folder=None):
        listed = self.request("listSessions", ROOT)["items"]
        return [each for each in listed if not folder or folder.as_uri() in each["workingDirectories"]]

    def chat_in(self, folder):
        (session,) = until(lambda: self.sessions(folder), "a chat for the folder")
        return HostChat(self, session["resource"])

    def new_chat(self, folder, **config):
        uri, config = f"copilotcli:/{uuid.uuid4()}", {"isolation": "folder", **config}
        self.request(
            "createSession", uri, provider="copilotcli", workingDirectories=[folder.as_uri()], config=config
        )
        return HostChat(self, uri)

    def _send(self, **message):
        self._socket.send(json.dumps({"jsonrpc": "2.0", **message}))

    def _read(self):
        with contextlib.suppress(ConnectionClosed):
            for message in map(json.loads, self._socket):
                if "method" not in message:
                    self._answers[message["id"]] = message


class HostChat:
    def __init__(self, client, session, uri=None):
        self.session = session
        self._client = client
        self._uri = uri or client.state(session)["defaultChat"]

    @property
    def state(self):
        return self._client.state(self._uri)

    @property
    def title(self):
        return self._client.state(self.session)["title"]

    def turns(self):
        """Without Goalward's notes."""
        return [turn for turn in self.state["turns"] if not is_note(turn["message"])]

    def messages(self):
        return [turn["message"]["text"] for turn in self.turns()]

    def notes(self):
        return [turn["message"]["_meta"][NOTE] for turn in self.state["turns"] if is_note(turn["message"])]

    def type(self, text, how="steering", **more):
        """`how` it is sent if the chat is busy: Enter steers, and Alt+Enter queues."""
        message, key = {"text": text, "origin": {"kind": "user"}, **more}, str(uuid.uuid4())
        if "activeTurn" in self.state:
            self._client.act(self._uri, "chat/pendingMessageSet", kind=how, id=key, message=message)
        else:
            now = datetime.now(UTC).isoformat()
            self._client.act(self._uri, "chat/turnStarted", turnId=key, startedAt=now, message=message)
        self._client.request("ping", ROOT)

    def press_stop(self):
        self._client.act(self._uri, "chat/turnCancelled", turnId=self.state["activeTurn"]["id"], duration=1)

    def add_chat(self):
        """A second one in its session."""
        uri = f"ahp-chat:/{uuid.uuid4()}"
        self._client.request("createChat", self.session, chat=uri)
        return HostChat(self._client, self.session, uri)

    def act(self, kind, **fields):
        self._client.act(self._uri, kind, **fields)
        self._client.request("ping", ROOT)

    def configure(self, **config):
        self._client.act(self.session, "session/configChanged", config=config)
        until(lambda: config.items() <= self._client.state(self.session)["config"]["values"].items())

    def close(self):
        """Copilot notices a job's end some time later, and would ask the next test's model about it.

        The host may answer that it could not delete the session's files, which does not matter here.
        """
        self._client.ask("disposeSession", self.session)

    def is_idle(self):
        until(lambda: "activeTurn" not in self.state, "the chat to be idle")
