"""Detects that a server cut a question to fit its context.

Servers do not report the cut, but they do report how many tokens they read.
"""

import re

_SMALLEST_CONTEXT = 1_000  # tokens; a server that reports fewer is not really counting
_BYTES_PER_TOKEN = 3  # code and diffs, with a margin
_PIECE = re.compile(r"[^\W\d_]+|\d+|(?<!\S)[^\w\s]+(?!\S)")  # no tokenizer joins two of these


def was_cut(prompt: str, tokens_read: int) -> bool:
    size = len(prompt.encode(errors="replace"))
    if tokens_read < _SMALLEST_CONTEXT or size / _BYTES_PER_TOKEN < tokens_read:
        return False
    fills_a_usual_context = (1 << (tokens_read - 1).bit_length()) - tokens_read <= 2
    return fills_a_usual_context or tokens_read < 0.9 * min(size / 5, len(_PIECE.findall(prompt)))


def bytes_that_fit(context_tokens: int) -> int:
    """Room is left for the answer."""
    return (context_tokens - min(context_tokens // 8, 1_024)) * _BYTES_PER_TOKEN
