"""The process behind `scripted_agent.py`, which documents it. Standard library only, for a quick start."""

import itertools
import json
import os
import queue
import re
import shlex
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

FOLDER = Path(sys.argv[1])
TRAITS = json.loads((FOLDER / "traits.json").read_text())
CLAIM = "Which of these changes did you make?"
OPTIONS = [
    {"optionId": kind, "name": kind, "kind": kind}
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]

sending = threading.Lock()
numbers = itertools.count(1)
answers = {}
sessions = {}


class Failure(Exception):
    """Its argument is a JSON-RPC error."""


class Stop(Exception):
    """Its argument is a stop reason."""


def append(name, text):
    """Returns the file's new size."""
    with (FOLDER / name).open("ab", buffering=0) as file:
        file.write(text.encode())
        return file.tell()


def log(event, **details):
    append(
        "log.jsonl",
        json.dumps({"event": event, "pid": os.getpid(), "at": time.monotonic(), **details}) + "\n",
    )


def send(**message):
    with sending:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def request(method, **params):
    number = next(numbers)
    answers[number] = queue.SimpleQueue()
    send(id=number, method=method, params=params)
    return answers[number].get()


def start_program(command, cwd, output=os.devnull):
    with Path(cwd, output).open("ab") as file:
        quiet = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        return subprocess.Popen(shlex.split(command), cwd=cwd, start_new_session=True, **quiet)


class McpClient:
    def __init__(self, server):
        env = {**os.environ, **{entry["name"]: entry["value"] for entry in server["env"]}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([server["command"], *server["args"]], env=env, **pipes)
        client = {"name": "scripted", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.names = [tool["name"] for tool in self.request("tools/list")["tools"]]

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, /, **params):
        self.send(id=next(numbers), method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]


class Session:
    def __init__(self, how, params):
        self.id = params.get("sessionId") or f"session-{os.urandom(6).hex()}"
        self.cwd = Path(params["cwd"])
        self.role = "judge" if self.cwd.name.startswith("goalward-judge-") else "agent"
        self.servers = params.get("mcpServers", [])
        self.mcp = None
        self.cancelled = threading.Event()
        self.costs = FOLDER / f"{self.id}.costs"
        if how != "new" and not self.costs.exists():
            raise Failure({"code": -32002, "message": "Session not found"})
        self.costs.touch()
        sessions[self.id] = self
        if TRAITS["helper"]:
            start_program(TRAITS["helper"], self.cwd)
        log("session", how=how, session=self.id, role=self.role, cwd=str(self.cwd), servers=self.servers)

    def update(self, **fields):
        send(method="session/update", params={"sessionId": self.id, "update": fields})

    def chunk(self, kind, text):
        self.update(sessionUpdate=f"{kind}_chunk", content={"type": "text", "text": text})

    def report_cost(self):
        if costs := self.costs.read_text().split():
            cost = {"amount": sum(map(float, costs)), "currency": "USD"}
            self.update(sessionUpdate="usage_update", used=5000, size=100_000, cost=cost)

    def replay(self):
        self.chunk("user_message", "An earlier prompt.")
        self.update(sessionUpdate="tool_call", toolCallId="old", title="An earlier call", kind="execute")
        self.chunk("agent_message", "An earlier reply.")
        self.report_cost()

    def prompt(self, text):
        if CLAIM in text:
            return self.claim(text)
        number = append(f"{self.role}.taken", ".")
        script = json.loads((FOLDER / f"{self.role}.json").read_text())
        if "by_goal" in script:
            steps, taken = self.script_for_its_goal(script, text)
        else:
            steps, taken = script["steps"], number - script["start"]
        step = steps[min(taken, len(steps)) - 1]
        log("prompt", role=self.role, session=self.id, text=text)
        try:
            return Turn(self, number).run(step)
        finally:
            log("end", role=self.role)

    def script_for_its_goal(self, script, text):
        """Only a conversation's first prompt is sure to name its goal."""
        append(f"{self.id}.prompts", text)
        told = (FOLDER / f"{self.id}.prompts").read_text()
        at, objective = next(each for each in enumerate(script["by_goal"]) if f"Goal: {each[1]}" in told)
        return script["by_goal"][objective], append(f"{script['name']}-{at}.taken", ".")

    def claim(self, text):
        log("claim", text=text)
        script = FOLDER / "claims.json"
        told = json.loads(script.read_text()) if script.exists() else {"actions": [], "only": None}
        paths = re.findall(r"^- `(.*?)`", text, re.MULTILINE)
        own = [
            path for path in paths if (re.search(told["only"], path) if told["only"] else self.wrote(path))
        ]
        reply = {"do": "say", "text": "\n".join(own) or "None.", "times": 1}
        return Turn(self, 0).run(told["actions"] or [reply])

    def wrote(self, path):
        """Whether it is gone, or came to be as it is while a command or an edit of this agent's ran."""
        file = self.cwd / path
        if not os.path.lexists(file):
            return True
        spans = [tuple(map(float, line.split())) for line in (FOLDER / "commands").read_text().splitlines()]
        changed = file.lstat().st_ctime
        return any(began - 0.02 <= changed <= ended for began, ended in spans)


class Turn:
    """Each `do_` method is an action."""

    def __init__(self, session, number):
        self.session = session
        self.number = number
        self.usage = {"outputTokens": 100, "inputTokens": 1000, "totalTokens": 1100}

    def run(self, actions):
        reason = "end_turn"
        try:
            for action in actions:
                if self.session.cancelled.is_set():
                    raise Stop("cancelled")
                details = self.fill(action)
                getattr(self, f"do_{details.pop('do')}")(**details)
        except Stop as stop:
            reason = stop.args[0]
        return {"stopReason": reason, "usage": self.usage}

    def fill(self, action):
        if action["do"] == "unrequested":
            return dict(action)
        text, latest = json.dumps(action), FOLDER / "background.pid"
        for name, value in (("{turn}", self.number), ("{pid}", latest.exists() and latest.read_text())):
            text = text.replace(f'\\"{name}\\"', str(value))
            if action["do"] == "goal_tool":
                text = text.replace(f'"{name}"', str(value))
            text = text.replace(name, str(value))
        return json.loads(text)

    @contextmanager
    def tool(self, kind, title, raw, ask, **more):
        """Announce a call, and tell whether to make it. The request names it only by its id."""
        call = {"toolCallId": f"call-{os.getpid()}-{next(numbers)}", "title": title}
        if "path" in raw:
            more["locations"] = [{"path": str(self.session.cwd / raw["path"])}]
        self.session.update(sessionUpdate="tool_call", kind=kind, rawInput=raw, **call, **more)
        allowed = not ask or self.do_ask(call, None)
        began, self.result = time.time(), {}
        yield allowed
        if kind in ("execute", "edit"):
            append("commands", f"{began} {'inf' if 'run_in_background' in raw else time.time()}\n")
        status = "completed" if allowed else "failed"
        ending = {"toolCallId": call["toolCallId"], "status": status, **self.result}
        self.session.update(sessionUpdate="tool_call_update", **ending)

    def do_ask(self, tool_call, options):
        details = {"sessionId": self.session.id, "toolCall": tool_call, "options": options or OPTIONS}
        option = request("session/request_permission", **details)["result"]["outcome"].get("optionId")
        allowed = str(option).startswith("allow")
        log(
            "permission", role=self.session.role, title=tool_call.get("title"), option=option, allowed=allowed
        )
        return allowed

    def do_say(self, text, times):
        for _ in range(times):
            self.session.chunk("agent_message", text)

    def do_think(self, text):
        self.session.chunk("agent_thought", text)

    def do_write(self, path, text, ask):
        with self.tool("edit", f"Write {path}", {"path": path, "content": text}, ask) as allowed:
            if not allowed:
                return
            (self.session.cwd / path).parent.mkdir(parents=True, exist_ok=True)
            (self.session.cwd / path).write_bytes(text.encode())

    def do_delete(self, path, ask):
        with self.tool("delete", f"Delete {path}", {"path": path}, ask) as allowed:
            if not allowed:
                return
            (self.session.cwd / path).unlink(missing_ok=True)

    def do_read(self, path, ask):
        with self.tool("read", f"Read {path}", {"path": path}, ask):
            pass

    def do_shell(self, command, ask):
        with self.tool("execute", command, {"command": command}, ask) as allowed:
            if not allowed:
                return
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, shell=True, cwd=self.session.cwd, **pipes)
            output = done.stdout.decode(errors="replace")
            log("shell", code=done.returncode, output=output)
            content = [{"type": "content", "content": {"type": "text", "text": output[-100_000:]}}]
            self.result = {"content": content, "rawOutput": {"metadata": {"exit": done.returncode}}}

    def do_background(self, command, output, ask):
        with self.tool("execute", command, {"command": command, "run_in_background": True}, ask) as allowed:
            if not allowed:
                return
            child = start_program(command, self.session.cwd, output or os.devnull)
            threading.Thread(target=child.wait, daemon=True).start()
            (FOLDER / "background.pid").write_text(str(child.pid))
            log("background", child=child.pid)

    def do_goal_tool(self, name, arguments):
        server = self.session.servers[0]
        mcp = self.session.mcp = self.session.mcp or McpClient(server)
        (name,) = (offered for offered in mcp.names if offered.endswith(name))
        with self.tool("other", name, arguments, ask=True, name=f"mcp__{server['name']}__{name}") as allowed:
            if not allowed:
                return
            result = mcp.request("tools/call", name=name, arguments=arguments)
            text = result["content"][0]["text"]
            log("tool", result={"error": text} if result.get("isError") else json.loads(text))

    def do_usage(self, output, input, cost):
        tokens = {"outputTokens": output, "inputTokens": input, "totalTokens": input + (output or 0)}
        self.usage = None if output is None else tokens
        if cost is not None:
            append(self.session.costs.name, f"{cost}\n")
            self.session.report_cost()

    def do_fail(self, **error):
        raise Failure(error)

    def do_stop(self, reason):
        raise Stop(reason)

    def do_die(self, code, stderr):
        self.do_emit(stderr, "stderr", 1)
        os._exit(code)

    def do_hang(self, obey_cancel):
        log("hold", name="hang")
        (self.session.cancelled if obey_cancel else threading.Event()).wait()
        raise Stop("cancelled")

    def do_hold(self, name):
        log("hold", name=name)
        while not (FOLDER / f"{name}.released").exists():
            if self.session.cancelled.wait(0.01):
                raise Stop("cancelled")

    def do_unrequested(self, actions, after):
        def later():
            while not (FOLDER / f"{after}.released").exists():
                time.sleep(0.01)
            Turn(self.session, self.number).run(actions)

        threading.Thread(target=later, daemon=True).start()

    def do_update(self, fields):
        self.session.update(**fields)

    def do_emit(self, text, to, times):
        with sending:
            print(text * times, end="", file=getattr(sys, to), flush=True)


def handle(method, params):
    how = method.removeprefix("session/")
    if method == "initialize":
        resume = {"resume": {}} if TRAITS["reloads"] == "resume" else {}
        return {
            "protocolVersion": 1,
            "agentInfo": {"name": TRAITS["name"], "version": "1"},
            "agentCapabilities": {"loadSession": TRAITS["reloads"] == "load", "sessionCapabilities": resume},
            "authMethods": [{"id": "login", "name": "Log in", "description": "Run `scripted login`"}],
        }
    if how in ("new", TRAITS["reloads"]):
        if TRAITS["login_required"]:
            raise Failure({"code": -32000, "message": "Authentication required"})
        session = Session(how, params)
        if how == "load":
            session.replay()
        modes = [{"id": mode, "name": mode} for mode in TRAITS["modes"]]
        state = {"currentModeId": modes[0]["id"], "availableModes": modes} if modes else None
        return {"sessionId": session.id, "modes": state, **TRAITS["models"]}
    if how in ("set_model", "set_config_option"):
        role = sessions[params["sessionId"]].role
        log("model", role=role, how=how, model=params.get("modelId") or params["value"])
        return {}
    if how == "set_mode":
        log("mode", mode=params["modeId"])
        return {}
    if how == "prompt":
        return sessions[params["sessionId"]].prompt("".join(block["text"] for block in params["prompt"]))
    raise Failure({"code": -32601, "message": "Method not found"})


def answer(message):
    try:
        send(id=message["id"], result=handle(message["method"], message["params"]))
    except Failure as failure:
        send(id=message["id"], error=failure.args[0])
    except Exception as error:
        send(id=message["id"], error={"code": -32603, "message": f"The script is broken: {error!r}"})


def main():
    log("start")
    append("commands", "")
    for line in sys.stdin.buffer:
        message = json.loads(line)
        method = message.get("method")
        if method is None and message["id"] in answers:
            answers[message["id"]].put(message)
        elif method == "session/cancel":
            log("cancel")
            sessions[message["params"]["sessionId"]].cancelled.set()
        elif method and "id" in message:
            if method == "session/prompt":
                sessions[message["params"]["sessionId"]].cancelled.clear()
            threading.Thread(target=answer, args=(message,), daemon=True).start()
    os._exit(0)


if __name__ == "__main__":
    main()
