"""Checks and paths that a goal's prose names. They are only ever offered, for the user's yes."""

from goalward.goal.suggestions.checks import suggested_checks
from goalward.goal.suggestions.paths import suggested_paths

__all__ = ["suggested_checks", "suggested_paths"]
