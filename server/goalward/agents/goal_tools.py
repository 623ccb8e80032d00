"""The agent's tools as they are described to it, over MCP and in an editor."""

from typing import Any

# Codex and Qwen Code have a `get_goal` and an `update_goal` of their own, for their own loops.
PREFIX = "goalward_"

TOOLS: dict[str, dict[str, Any]] = {
    "get_goal": {
        "description": "Read the Goalward goal that you are working on: its objective, contract, checks, "
        "subgoals, status and remaining budget.",
        "input_schema": {"type": "object", "properties": {}},
    },
    "update_goal": {
        "description": "Report on the Goalward goal. `complete`, with `evidence`, is a claim that Goalward "
        "verifies when your turn ends. `unmet`, with `blocker`, stops the goal: use it only when you need a "
        "person or the goal cannot be met.",
        "input_schema": {
            "type": "object",
            "properties": {
                "status": {"type": "string", "enum": ["complete", "unmet"]},
                "evidence": {
                    "type": "string",
                    "description": "For complete: what shows that the goal is met.",
                },
                "blocker": {"type": "string", "description": "For unmet: what is in the way."},
            },
            "required": ["status"],
        },
    },
    "watch_process": {
        "description": "Have Goalward watch a background process that you started, so that you can end your "
        "turn and be woken when it exits or its new output matches a pattern.",
        "input_schema": {
            "type": "object",
            "properties": {
                "pid": {"type": "integer"},
                "log_file": {"type": "string", "description": "The file that its output goes to."},
                "patterns": {
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "Text to wait for.",
                },
            },
            "required": ["pid"],
        },
    },
}
