"""The demo's agent: an ACP program that plays a fixed script and calls no model."""

import json
import sys
from pathlib import Path
from typing import Any

from goalward.demo.project import TURNS

SESSION = "demo"


def main() -> None:
    played = Path(sys.argv[1])  # one byte for each turn, so that the conversation outlives this process
    for line in sys.stdin.buffer:
        request = json.loads(line)
        result: dict[str, Any] = {}
        match request.get("method"):
            case "initialize":
                result = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
            case "session/new":
                result = {"sessionId": SESSION}
            case "session/prompt":
                with played.open("ab") as tally:
                    _play(*TURNS[min(tally.tell(), len(TURNS) - 1)])
                    tally.write(b".")
                result = {"stopReason": "end_turn"}
        if "id" in request:
            _send(id=request["id"], result=result)


def _play(files: dict[str, str], reply: str) -> None:
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
        _update(
            sessionUpdate="tool_call", toolCallId=name, title=f"Edit {name}", kind="edit", status="completed"
        )
    _update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": reply})


def _update(**update: object) -> None:
    _send(method="session/update", params={"sessionId": SESSION, "update": update})


def _send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    main()
