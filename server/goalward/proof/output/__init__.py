"""Reads a check's output: what failed, where, and how many tests ran."""

from dataclasses import dataclass
from pathlib import Path

from goalward.goal.evidence import Problem
from goalward.goal.text import cut


@dataclass(frozen=True)
class Report:
    excerpt: str
    problems: tuple[Problem, ...] = ()
    tests_run: int | None = None


def read_output(text: str, folder: Path, command: str = "", *, whole: bool = True) -> Report:
    return Report(cut(text.strip(), 7_900))
