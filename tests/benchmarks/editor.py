"""An editor that costs next to nothing itself: plain JSON to a real server process."""

import functools
import itertools
import json
import queue
import subprocess
import threading
import time
from collections import defaultdict

import psutil
from lsprotocol import converters
from pytest_lsp import client_capabilities

from tests.support.waiting import DEADLINE, until

QUIET_SECONDS = 0.1


@functools.cache
def _capabilities():
    return converters.get_converter().unstructure(client_capabilities("visual-studio-code"))


class Editor:
    """`statuses` holds (arrival time, status object), and `startup` the milliseconds to `initialize`."""

    def __init__(self, command, folder, env):
        self.statuses = []
        self._numbers = itertools.count(1)
        self._answers = defaultdict(queue.SimpleQueue)
        self._sending = threading.Lock()
        hello = {"capabilities": _capabilities(), "rootUri": folder.as_uri()}
        started = time.monotonic()
        self.process = psutil.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self.request("initialize", hello)
        self.startup = 1000 * (time.monotonic() - started)
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._sending:
            self.process.stdin.close()
        self.process.wait(DEADLINE)
        self._listener.join()

    def request(self, method, params):
        number = next(self._numbers)
        answers = self._answers[number]
        self._send(id=number, method=method, params=params)
        answer = answers.get(timeout=DEADLINE)
        assert "error" not in answer, answer
        return answer["result"]

    def notify(self, method, params):
        self._send(method=method, params=params)

    def command(self, name, *words):
        return self.request("workspace/executeCommand", {"command": f"goalward.{name}", "arguments": words})

    @property
    def status(self):
        return self.statuses[-1][1] if self.statuses else {}

    def reaches(self, **wanted):
        until(lambda: wanted.items() <= self.status.items(), wanted)

    def first_seen(self, **wanted):
        """When the first status with these values arrived."""

        def arrival():
            return next((at for at, status in self.statuses if wanted.items() <= status.items()), None)

        return until(arrival, wanted)

    def settle(self):
        """Returns once the server has used no CPU for a moment."""
        before = None
        while before != (before := self.process.cpu_times()):
            time.sleep(QUIET_SECONDS)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._sending:
            if not self.process.stdin.closed:
                self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
                self.process.stdin.flush()

    def _listen(self):
        with self.process.stdout as stream:
            while length := stream.readline():
                while stream.readline().strip():
                    pass
                message = json.loads(stream.read(int(length.split()[1])))
                if "method" not in message:
                    self._answers[message["id"]].put(message)
                elif "id" in message:
                    is_document = message["method"] == "window/showDocument"
                    self._send(id=message["id"], result={"success": True} if is_document else None)
                elif message["method"] == "goalward/status":
                    self.statuses.append((time.monotonic(), message["params"]))
