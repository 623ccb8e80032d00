"""JSON, JSON Lines and YAML as plain values, whose objects know where their members are in the text."""

import json
import re
from typing import Any

import yaml

from goalward.goal.errors import GoalwardError

MAX_YAML_CHARS = 256 * 1024  # YAML is slow to read, and it is read again after each tick

_GAP = re.compile(r"[\s\ufeff,:]*")
_DECODER = json.JSONDecoder()
_YAML_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}


class Record(dict[str, Any]):
    def __init__(self, start: int) -> None:
        super().__init__()
        self.start = start
        self.key = ""  # its id, where the tasks are an object's members
        self.spans: dict[str, tuple[int, int]] = {}  # of the values


class Values(list[Any]):
    def __init__(self) -> None:
        super().__init__()
        self.spans: list[tuple[int, int]] = []


def read_json(text: str, name: str) -> Any:
    """Several values in a row, as in JSON Lines, are read as a list."""
    values, at = [], _past_gap(text, 0)
    try:
        while at < len(text):
            _DECODER.raw_decode(text, at)
            value, at = _json_value(text, at)
            values.append(value)
            at = _past_gap(text, at)
    except json.JSONDecodeError as error:
        raise GoalwardError(f"{name} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise GoalwardError(f"{name} is not JSON that can be read as a plan.") from None
    return values[0] if len(values) == 1 else values


def _json_value(text: str, start: int) -> tuple[Any, int]:
    """The valid value at `start`, and its end."""
    if text[start] not in "[{":
        return _DECODER.raw_decode(text, start)
    found: Any = Record(start) if text[start] == "{" else Values()
    at = _past_gap(text, start + 1)
    while text[at] not in "]}":
        value, end = _json_value(text, at)
        if isinstance(found, Record):
            at = _past_gap(text, end)
            found[value], end = _json_value(text, at)
            found.spans[value] = at, end
        else:
            found.append(value)
            found.spans.append((at, end))
        at = _past_gap(text, end)
    return found, at + 1


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def read_yaml(text: str, start: int, end: int, name: str) -> Any:
    """Of the text from `start` to `end`. Several documents are read as a list.

    Numbers stay text, so that the id `1.10` is not `1.1`.
    """
    if end - start > MAX_YAML_CHARS:
        raise GoalwardError(f"{name} has over 256 KB of YAML. Split it into several plans.")
    seen: set[int] = set()

    def span(node: yaml.Node) -> tuple[int, int]:
        return start + node.start_mark.index, start + node.end_mark.index

    def value(node: yaml.Node) -> Any:
        if isinstance(node, yaml.ScalarNode):
            is_boolean = node.tag.endswith(":bool") and node.value.lower() in _YAML_BOOLEANS
            return (
                None
                if node.tag.endswith(":null")
                else _YAML_BOOLEANS[node.value.lower()]
                if is_boolean
                else node.value
            )
        if id(node) in seen:
            raise GoalwardError(
                f"{name} repeats a part by a YAML alias, which cannot be ticked. Write it out."
            )
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            values = Values()
            values += map(value, node.value)
            values.spans = list(map(span, node.value))
            return values
        record = Record(start + node.start_mark.index)
        for key, member in node.value:
            record[str(key.value)] = value(member)
            record.spans[str(key.value)] = span(member)
        return record

    try:
        roots = list(yaml.compose_all(text[start:end], yaml.SafeLoader))  # held, so that no id is used twice
        values = list(filter(None, map(value, roots)))
        return values[0] if len(values) == 1 else values
    except yaml.MarkedYAMLError as error:
        line = text.count("\n", 0, start + (error.problem_mark.index if error.problem_mark else 0)) + 1
        raise GoalwardError(f"{name} is not valid YAML, at line {line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise GoalwardError(f"{name} is not YAML that can be read as a plan.") from None
