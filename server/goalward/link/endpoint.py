"""The calling side of the link.

A connection to 127.0.0.1 carries one request, as one JSON line `{"token", "body"}`, and one answer,
`{"result"}` or `{"error"}`. Closing it early cancels the request.
"""

import json
import os
import socket
from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins

from goalward.goal.errors import GoalwardError

HOST = "127.0.0.1"


class Endpoint(Struct, frozen=True):
    port: int
    token: str

    @classmethod
    def read(cls, file: Path) -> "Endpoint":
        return cls(**json.loads(file.read_bytes()))

    def write(self, file: Path) -> None:
        """Replace `file` in one step with one that only the user can read."""
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(to_builtins(self)))
        draft.replace(file)

    def call(self, body: dict[str, Any], timeout: float | None = 120) -> Any:
        """Blocks. Raises GoalwardError if the request is refused, and OSError if nobody answers."""
        with socket.create_connection((HOST, self.port), timeout) as connection:
            connection.sendall(json.dumps({"token": self.token, "body": body}).encode() + b"\n")
            line = connection.makefile("rb").readline()
        if not line:
            raise ConnectionResetError("the link closed without an answer")
        answer = json.loads(line)
        if "error" in answer:
            raise GoalwardError(answer["error"])
        return answer["result"]
