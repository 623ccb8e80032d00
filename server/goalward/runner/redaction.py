"""Moved."""

from goalward.processes.redaction import scrubbed

__all__ = ["scrubbed"]
