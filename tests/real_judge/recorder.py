"""Stands between Goalward and the model, to see each answer as it was before Goalward weighed it."""

import json
import re
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Answer:
    text: str
    tokens_read: int

    @property
    def verdict(self):
        found = re.search(r'"verdict":\s*"(\w+)"', self.text)
        return found and found[1]


@contextmanager
def recording(base_url):
    """Yields the base URL to use in its place, and the list that the answers are added to."""
    answers = []

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            question = self.rfile.read(int(self.headers["Content-Length"]))
            with closing(HTTPConnection(urlsplit(base_url).netloc)) as model:
                model.request("POST", self.path, question, {"Content-Type": "application/json"})
                response = model.getresponse()
                body = response.read()
            if response.status == 200:
                reply = json.loads(body)
                answers.append(
                    Answer(reply["choices"][0]["message"]["content"], reply["usage"]["prompt_tokens"])
                )
            self.send_response(response.status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", answers
        server.shutdown()
