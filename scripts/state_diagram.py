"""Writes the manual's state diagram from the table of transitions."""

import re
from pathlib import Path

from goalward.goal.transitions import TRANSITIONS

PAGE = Path(__file__).parents[1] / "docs" / "loop.md"
BLOCK = re.compile(r"```mermaid\n.*?```", re.DOTALL)
EVERY_STATUS = {"active", "waiting", "paused", "blocked", "review", "done"}


def diagram() -> str:
    """What can happen in every status is drawn once."""
    lines = ["stateDiagram-v2", 'state "any status" as any', "[*] --> active: set"]
    for sources, target, when in TRANSITIONS.values():
        drawn = ["any"] if set(sources) == EVERY_STATUS else [each for each in sources if each != target]
        lines += [f"{source} --> {target}: {when}" for source in drawn or sources]
    return "```mermaid\n" + "\n    ".join(lines) + "\n```"


if __name__ == "__main__":
    PAGE.write_text(BLOCK.sub(diagram(), PAGE.read_text(encoding="utf-8")), encoding="utf-8")
