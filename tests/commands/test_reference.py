"""The manual says what the product does."""

import re
from pathlib import Path
from typing import get_args

import click
import pytest

from goalward.cli.shell import shell
from goalward.commands.table import COMMANDS
from goalward.goal.state import Cause

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")


def test_the_command_table_is_the_real_one():
    usages = (f"{command.name} {command.usage}".strip().replace("|", "\\|") for command in COMMANDS.values())
    rows = [f"| `{usage}` | {c.summary} |" for usage, c in zip(usages, COMMANDS.values(), strict=True)]
    assert "|---|---|\n" + "\n".join(rows) + "\n\n" in REFERENCE


def test_every_shell_command_and_flag_is_listed_and_no_other_flag():
    options = [param for command in [shell, *shell.commands.values()] for param in command.params]
    flags = {option.opts[0] for option in options if isinstance(option, click.Option) and not option.hidden}
    assert set(re.findall(r"`(--[a-z-]+)", REFERENCE)) == flags
    assert all(f"`{name}" in REFERENCE for name in shell.commands)


def test_every_cause_of_a_pause_is_explained():
    text = (ROOT / "docs" / "loop.md").read_text(encoding="utf-8")
    assert all(f"`{cause}`" in text for cause in get_args(Cause))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
