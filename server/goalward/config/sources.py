"""Reads the configuration file and the editor's settings into one kind of tree, which records where each key
was set.
"""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from goalward.config.values import Value
from goalward.goal.errors import GoalwardError

if TYPE_CHECKING:
    import yaml

_DEEPEST = 4  # one level deeper than any setting; the limit also stops a YAML alias that contains itself
_NOT_TEXT = "is not plain UTF-8 text. Save it as UTF-8."
_TAG = re.compile(r"(?:&\S+\s+)?!(?!!)")  # a tag, other than YAML's own, such as !!str
_EDITOR = "Editor settings (goalward.*)"


class Item(Struct, frozen=True):
    """A key with its `value`, or with the keys under it. With neither, it is not set."""

    key: str
    place: str
    value: Value | None = None
    children: tuple["Item", ...] = ()


def read_file(path: Path) -> Item:
    return parse_yaml(read_text(path) or "", path)


def read_text(path: Path) -> str | None:
    """None if there is no such file."""
    try:
        return decoded(path.read_bytes(), path)
    except FileNotFoundError:
        if (misnamed := path.with_suffix(".yml")).exists():
            raise GoalwardError(f"{misnamed} is not read. Rename it to {path.name}.") from None
        return None
    except OSError as error:
        raise GoalwardError(f"Cannot read {path}: {error.strerror}.") from None


def decoded(content: bytes, path: Path) -> str:
    try:
        # No-break spaces come with text copied from a web page, and YAML does not take them for spaces.
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read().replace("\xa0", " ")
    except UnicodeDecodeError:
        raise GoalwardError(f"{path} {_NOT_TEXT}") from None


def parse_yaml(content: str, path: Path) -> Item:
    if not content:
        return Item("", str(path))
    import yaml

    # The library's errors quote the file, which may hold a key, so they are neither shown nor chained.
    try:
        root = yaml.compose(content, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise GoalwardError(_syntax_error(path, error)) from None
    except yaml.YAMLError:
        raise GoalwardError(f"{path} {_NOT_TEXT}") from None
    except RecursionError:
        raise GoalwardError(f"{path} is nested too deeply to be a configuration.") from None
    return _from_node("", root, root, path, _DEEPEST) if root else Item("", str(path))


def read_editor(settings: object, key: str = "") -> Item:
    if isinstance(settings, Mapping):
        return Item(key, _EDITOR, children=tuple(read_editor(v, str(k)) for k, v in settings.items()))
    if isinstance(settings, list | tuple):
        if all(isinstance(member, str) for member in settings):
            return Item(key, _EDITOR, list(settings))
        raise GoalwardError(f"{_EDITOR}: the list {shown_key(key)} must hold only text.")
    if isinstance(settings, float) and settings.is_integer():
        settings = int(settings)
    return Item(key, _EDITOR, None if settings is None else str(settings).strip() or None)


def shown_key(key: str) -> str:
    """The key as an error may show it. An odd one is hidden, since it may be a pasted secret."""
    return f'"{key}"' if re.fullmatch(r"(?:[^\W\d]|[ .-]){1,32}", key) else "this key"


def _from_node(key: str, key_node: "yaml.Node", node: "yaml.Node", path: Path, depth: int) -> Item:
    import yaml

    place = f"{path}, line {key_node.start_mark.line + 1}"
    for each in (node, *node.value) if isinstance(node, yaml.SequenceNode) else (node,):
        if _TAG.match(each.start_mark.buffer or "", each.start_mark.pointer):
            raise GoalwardError(
                f'{path}, line {each.start_mark.line + 1}: YAML drops a "!" that starts a value. '
                "Put quotes around the whole value."
            )
    if isinstance(node, yaml.MappingNode):
        children = (
            _from_node(name.value if isinstance(name.value, str) else "", name, value, path, depth - 1)
            for name, value in (node.value if depth else ())
        )
        return Item(key, place, children=tuple(children))
    if isinstance(node, yaml.SequenceNode):
        if all(isinstance(member, yaml.ScalarNode) for member in node.value):
            return Item(key, place, [member.value for member in node.value])
        raise GoalwardError(
            f'{place}: a list may hold only plain text. Remove the "-" before a setting, '
            "and put quotes around an entry that holds a colon."
        )
    return Item(key, place, None if node.tag.endswith(":null") else node.value.strip() or None)


def _syntax_error(path: Path, error: "yaml.MarkedYAMLError") -> str:
    problem, context = error.problem or "", error.context or ""
    began_earlier = any(part in context for part in ("quoted scalar", "flow", "simple key"))
    mark = (error.context_mark if began_earlier else None) or error.problem_mark
    if "'\\t'" in problem:
        advice = "YAML does not allow a tab here. Use spaces."
    elif "'`'" in problem:
        advice = "YAML does not allow a backtick here. Remove it, and any ``` lines."
    elif "escape" in problem:
        advice = "A backslash is special in double quotes. Use single quotes."
    elif "quoted scalar" in context:
        advice = "A quotation that starts here is never closed."
    elif "flow" in context:
        advice = "A bracket that opens here is never closed, or a comma is missing."
    elif "single document" in context:
        advice = 'The file holds a second document. Remove the "---".'
    else:
        advice = (
            'Check this line and the one above: write "key: value" with a space after the colon, indent '
            'the keys of a section alike, and quote a value that holds ": " or starts with a symbol.'
        )
    return f"{path}{f', line {mark.line + 1}' if mark else ''}: this is not valid YAML. {advice}"
