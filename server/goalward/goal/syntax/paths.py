"""The rule that tells a list of paths, which is enforced, from prose, which is not."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from goalward.goal.syntax.markdown import BULLET, VERBATIM, Block, Fence, Line
from goalward.goal.syntax.reading import Exists

_IN_QUOTES = r"`[^`]+`|\"[^\"]+\"|'[^']+'|“[^“”]+”"
_ITEM = re.compile(rf"(?:{_IN_QUOTES}|\{{[^{{}}\s]*\}}|[^,;，、；])+")
_WORD = re.compile(rf"!?(?:{_IN_QUOTES})\S*|\S+")
_WRAPPED = re.compile(rf"{_IN_QUOTES}|\*\*(?!/)[^*]+(?<!/)\*\*")
_FLOW_LIST = re.compile(r"\[[^\[\]]+\]")
_FILE_NAME = re.compile(r"[\w.-]{0,200}\.[a-z][a-z0-9]{0,9}")
_NO_FILE = re.compile(
    r"(?i:(?:node|next|nuxt|vue|react|three|d3)\.js|.*\.(?:com|org|net|io|dev|ai))|e\.g|i\.e"
)
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")


class Item(Struct, frozen=True):
    """One member of a boundary. With no `pattern`, it is prose."""

    source: Line
    pattern: str | None


def file_name(text: str) -> str | None:
    """`text`, if it has the shape of a file's name. `Node.js` and `example.com` only look so."""
    name = _unwrapped(text)
    return name if _FILE_NAME.fullmatch(name) and not _NO_FILE.fullmatch(name) else None


def read_items(blocks: Sequence[Block], exists: Exists) -> Iterator[Item]:
    for block in blocks:
        if isinstance(block, Line):
            yield from _read_line(block, exists)
        elif block.language == VERBATIM:
            yield Item(block.opening, None)
        else:
            yield from _read_fence(block, exists)


def read_path(text: str, exists: Exists) -> str | None:
    """The pattern that `text` stands for, or None if it is not evidently a path."""
    path = _unwrapped(text)
    excluded = path.startswith("!")
    path = re.sub(r"\\(?![\[\]])", "/", _unwrapped(path.removeprefix("!").strip()))
    if not path:
        return None
    if not exists(path):
        if "://" in path or path.lower() == "n/a" or (path.endswith("?") and "/" not in path):
            return None
        if not (excluded or re.search(r"[/*?]", path)):
            return None
    return "!" * excluded + _normalised(path, exists)


def climbs_out(pattern: str) -> bool:
    return pattern.removeprefix("!").split("/")[0] in ("..", "$HOME")


def may_be_outside(pattern: str) -> bool:
    """Only the file system can tell where an absolute path leads."""
    return climbs_out(pattern) or bool(_ABSOLUTE.match(pattern.removeprefix("!")))


def _read_fence(fence: Fence, exists: Exists) -> Iterator[Item]:
    for line in fence.body:
        if not line.text.lstrip().startswith("#"):
            yield from _read_line(line, exists)


def _read_line(line: Line, exists: Exists) -> Iterator[Item]:
    line = line.without(BULLET).without_comment() if line.text.strip() != "*" else line.stripped()
    if _FLOW_LIST.fullmatch(line.text) and not exists(line.text):
        line = line.part(1, len(line.text) - 1)
    if re.search(r"[^./\s][.。]$|\w/\.$", line.text):  # a full stop, but not `.` or `..`
        line = line.part(0, len(line.text) - 1)
    for match in _ITEM.finditer(line.text):
        item = line.part(*match.span()).stripped()
        words = [item.part(*word.span()) for word in _WORD.finditer(item.text)]
        if len(words) > 1 and (exists(item.text.removeprefix("!")) or words[0].text == "!" == item.text[0]):
            words = [item] if len(words) == 2 or words[0].text != "!" else words
        for word in words:
            yield Item(word, read_path(word.text, exists))


def _unwrapped(text: str) -> str:
    if not _WRAPPED.fullmatch(text):
        return text
    return (text[2:-2] if text.startswith("**") else text[1:-1]).strip()


def _normalised(path: str, exists: Exists) -> str:
    normal = posixpath.normpath(path)
    if normal.startswith("/"):
        # In an ignore file, `/src` means the workspace's own `src`.
        fixed = re.split(r"[^/]*[*?]", normal.lstrip("/"), maxsplit=1)[0] if len(normal) < 1024 else ""
        if fixed and exists(fixed):
            normal = normal.lstrip("/")
    return normal + "/" * (path.endswith("/") and normal.strip("/.") != "")
