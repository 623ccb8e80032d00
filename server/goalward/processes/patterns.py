"""Matching an agent's patterns against lines of output. Blocking.

A pattern matches as plain text or as a regular expression. An expression can take exponential time and
cannot be interrupted in a thread, so those run in a child process: this file, as a script.
"""

import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

TIME_LIMIT = 5.0

_SPECIAL = re.compile(r"[\\.^$*+?{\[(|]")
# `[ERROR]` means a log's tag, not any one of those letters.
_TAG = re.compile(r"(?<!\\)\[([A-Za-z]{3,})\](?![*+{])")
_LONGEST_LINE = 2_000


class Matcher:
    """Expressions that exceed `time_limit` on one piece of text are given up; plain text still matches."""

    def __init__(
        self, patterns: Sequence[str], env: Mapping[str, str], time_limit: float = TIME_LIMIT
    ) -> None:
        self.gave_up = False
        self._patterns = patterns
        self._expressions = [pattern for pattern in patterns if _SPECIAL.search(pattern)]
        self._env = env
        self._time_limit = time_limit
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._starting = threading.Lock()

    def matching_line(self, text: str) -> str | None:
        places = [text.find(pattern) for pattern in self._patterns if pattern in text]
        place = min(places) if places else self._search_in_child(text)
        if place is None:
            return None
        start = max(text.rfind("\n", 0, place) + 1, place - 200)
        return text[start : place + 300].partition("\n")[0]

    def close(self) -> None:
        """May be called while another thread is matching."""
        with self._starting:
            self._closed = True
            child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(OSError), child:
                pass

    def _search_in_child(self, text: str) -> int | None:
        if not self._expressions or not (child := self._started()):
            return None
        assert child.stdin and child.stdout
        limit = threading.Timer(self._time_limit, child.kill)
        limit.start()
        try:
            child.stdin.write(json.dumps([self._expressions, text]).encode() + b"\n")
            child.stdin.flush()
            place: int | None = json.loads(child.stdout.readline())
            return place
        except (OSError, ValueError):
            self.gave_up = True
            self.close()
            return None
        finally:
            limit.cancel()

    def _started(self) -> subprocess.Popen[bytes] | None:
        with self._starting:
            if not self._child and not self._closed:
                self._child = subprocess.Popen(
                    [sys.executable, "-I", "-S", __file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, **self._env},
                )
            return self._child


def _first_match(patterns: list[str], text: str) -> int | None:
    expressions = []
    for pattern in patterns:
        with suppress(re.error, OverflowError, RecursionError):
            expressions.append(re.compile(_TAG.sub(r"\\[\1\\]", pattern)))
    place = 0
    for line in text.split("\n"):
        for start in range(0, len(line), _LONGEST_LINE // 2):
            for expression in expressions:
                if match := expression.search(line, start, start + _LONGEST_LINE):
                    return place + match.start()
        place += len(line) + 1
    return None


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(_first_match(*json.loads(request))), flush=True)
