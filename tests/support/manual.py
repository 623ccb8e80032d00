"""The commands that the README and the tutorial tell a reader to run."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
INSTALL = "uv tool install ."
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def steps(page):
    """Each shell block, with the lines that the page shows as its output."""
    found = []
    for language, text in FENCE.findall(page):
        assert language in ("sh", "text", "diff"), f"No test reads a block of this kind:\n{text}"
        if language == "sh":
            found.append((text.strip(), []))
        else:
            found[-1][1].extend(filter(None, text.splitlines()))
    return found


def commands(page):
    """Each line of the shell blocks without its comment, and the commands that sentences quote."""
    lines = [re.sub(r" +#.*", "", line) for script, _ in steps(page) for line in script.splitlines()]
    return lines + quoted_commands(page)


def quoted_commands(page):
    return re.findall(r"`((?:goalward|make|uv|pipx?|git|code|npm|python3?) [^`]+)`", FENCE.sub("", page))
