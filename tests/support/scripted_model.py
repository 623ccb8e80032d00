"""An OpenAI-compatible server on loopback that answers from scripts.

    with ScriptedModel() as model:
        model.agent.play(call("write", filePath="a.txt", content="a"), "Wrote it.")
        model.judge.play(verdict("continue", "b.txt is missing"), HttpError(500), verdict("done"))
        ...  # the base URL is `model.url`; any key and any model name will do
        assert "a.txt" in model.judge.requests[0].text

It serves `/chat/completions`, `/responses` and `/messages`, streaming or not, and `/models`. Each request
takes the next step of one script, and the last step repeats for ever. `route` picks the script:

- `judge`: the model's name contains "judge", or the request matches `model.is_judge` (by default, it asks
  for a `"verdict"`), which catches an agent or an editor that lends its own model to the judge.
- `agent`: otherwise, if the request offers tools and the model's name does not contain "side".
- `side`: the rest (titles, summaries, suggestions). They get a fixed answer and take no step.

A step is a string, an `Answer` (see `call` and `verdict`), an `HttpError`, a `Held` step, or a function
from the `Request` to a step.
"""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_wire


@dataclass
class Call:
    name: str
    arguments: dict
    namespace: str | None = None  # the Responses API groups an MCP server's tools


@dataclass
class Answer:
    """`output_tokens` includes the reasoning tokens, as it does at OpenAI. None reports no usage."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    input_tokens: int = 100
    output_tokens: int | None = 60
    reasoning_tokens: int = 0
    cost: float | None = None
    cut_off: bool = False  # it ran into the output limit


@dataclass
class HttpError:
    status: int
    message: str = "The scripted model failed."
    headers: dict = field(default_factory=dict)
    code: str | None = None


class Held:
    """Answers with `step` once the test calls `release()`. `reached` tells that the request has come."""

    def __init__(self, step):
        self.step = step
        self.reached = False
        self._released = threading.Event()

    def release(self):
        self._released.set()

    def wait(self):
        self.reached = True
        self._released.wait()
        return self.step


def call(name, /, **arguments):
    return Answer(calls=(Call(name, arguments),))


def verdict(kind, reason="The scripted judge says so.", **more):
    return Answer(json.dumps({"verdict": kind, "reason": reason, **more}))


@dataclass
class Request:
    path: str
    headers: dict  # with lower-case names
    body: dict
    query: str = ""

    @property
    def model(self):
        return self.body.get("model", "")

    @property
    def messages(self):
        """(role, text) pairs. A tool's result has the role "tool"."""
        items = self.body.get("messages") or self.body.get("input") or []
        if isinstance(items, str):
            items = [{"role": "user", "content": items}]
        pairs = [("system", self.body["instructions"])] if self.body.get("instructions") else []
        for item in items:
            if "role" in item or "output" in item:
                content = item.get("content") or item.get("output")
                parts = content if isinstance(content, list) else []
                results = [("tool", _text(p.get("content"))) for p in parts if p.get("type") == "tool_result"]
                pairs += results or [(item.get("role", "tool"), _text(content))]
        return pairs

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    def last(self, role):
        return next((text for sender, text in reversed(self.messages) if sender == role), "")

    @property
    def tools(self):
        """The name of each tool on offer, with its namespace or None."""
        offered = {}
        for tool in self.body.get("tools") or []:
            if tool.get("type") == "namespace":
                offered.update({inner["name"]: tool["name"] for inner in tool["tools"]})
            elif name := tool.get("function", tool).get("name"):
                offered[name] = None
        return offered


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def _asks_for_a_verdict(request):
    return any('"verdict"' in text for role, text in request.messages if role != "tool")


class Script:
    """`requests` and `answers` hold what came and what was sent back, errors included."""

    def __init__(self, *steps):
        self.requests = []
        self.answers = []
        self._steps = list(steps)
        self._held = []
        self._lock = threading.Lock()

    def play(self, *steps):
        """Replace the steps that are left."""
        with self._lock:
            self._steps = list(steps)

    @property
    def output_tokens(self):
        return sum(answer.output_tokens or 0 for answer in self.answers if isinstance(answer, Answer))

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        while not isinstance(step, Answer | HttpError):
            if isinstance(step, Held):
                self._held.append(step)
                step = step.wait()
            else:
                step = Answer(step) if isinstance(step, str) else step(request)
        self.answers.append(step)
        return step

    def release_all(self):
        for held in self._held:
            held.release()


class ScriptedModel:
    def __init__(self):
        self.agent = Script(HttpError(400, "The agent's model has no script."))
        self.judge = Script(HttpError(400, "The judge's model has no script."))
        self.side = Script(Answer("Scripted", input_tokens=0, output_tokens=0))
        self.is_judge = _asks_for_a_verdict
        self.routes = {}  # fixed JSON answers, by path
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for script in (self.agent, self.judge, self.side):
            script.release_all()
        self._server.shutdown()
        self._server.server_close()

    def route(self, request):
        if "side" in request.model:
            return self.side
        if "judge" in request.model or self.is_judge(request):
            return self.judge
        return self.agent if request.tools else self.side


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if fixed := self.server.model.routes.get(self.path.partition("?")[0]):
            return self._send(200, json.dumps(fixed))
        if not self.path.partition("?")[0].endswith("/models"):
            return self._fail(HttpError(404, "No such route."))
        models = [{"id": name, "object": "model"} for name in ("agent", "judge")]
        return self._send(200, json.dumps({"object": "list", "data": models}))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if fixed := self.server.model.routes.get(path):
            return self._send(200, json.dumps(fixed))
        if path.endswith("/chat/completions"):
            whole, events = model_wire.chat_completion, model_wire.chat_events
        elif path.endswith("/responses"):
            whole, events = model_wire.response, model_wire.response_events
        elif path.endswith("/messages"):
            whole, events = model_wire.message, model_wire.message_events
        else:
            return self._fail(HttpError(404, "No such route."))
        request = Request(
            path,
            {name.lower(): value for name, value in self.headers.items()},
            json.loads(body),
            self.path.partition("?")[2],
        )
        answer = self.server.model.route(request).answer(request)
        if isinstance(answer, HttpError):
            return self._fail(answer)
        if request.body.get("stream"):
            return self._send(200, events(answer, request.model), {"Content-Type": "text/event-stream"})
        return self._send(200, json.dumps(whole(answer, request.model)))

    def _fail(self, error):
        details = {"message": error.message, "type": error.code or "error", "code": error.code}
        self._send(error.status, json.dumps({"error": details}), error.headers)

    def _send(self, status, text, headers=None):
        data = text.encode()
        with contextlib.suppress(ConnectionError):  # the caller may have been cancelled
            self.send_response(status)
            defaults = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (defaults | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
