"""Where a goal's parts are in a goal document, be it a goal file or the goal page."""

from dataclasses import dataclass, field

from lsprotocol import types


@dataclass(frozen=True)
class Layout:
    objective: types.Range
    criteria: dict[str, types.Range] = field(default_factory=dict)  # by the names of `GoalSpec.criteria`
    checks: dict[str, types.Range] = field(default_factory=dict)  # by command
    questions: dict[str, types.Range] = field(default_factory=dict)  # by id
