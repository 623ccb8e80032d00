"""Where a goal's parts are in a goal document, be it a goal file or the goal page."""

from lsprotocol import types
from msgspec import Struct


class Layout(Struct, frozen=True):
    objective: types.Range
    criteria: dict[str, types.Range] = {}  # by the names of `GoalSpec.criteria`
    checks: dict[str, types.Range] = {}  # by command
    questions: dict[str, types.Range] = {}  # by id
