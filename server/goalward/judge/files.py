"""The workspace's files that a judge is shown: those that the goal names, and those that it asks for."""

import posixpath
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from goalward.goal.spec import GoalSpec

# The text of each of these paths that is a text file in the snapshot. It gives no ignored file.
Reader = Callable[[Sequence[str]], Awaitable[Mapping[str, str]]]

MOST_NAMED = 10
_MOST_CANDIDATES = 500
_QUOTED = re.compile(r"""`([^`\n]{1,255})`|"([^"\n]{1,255})"|“([^”\n]{1,255})”|(?<!\w)'([^'\n]{1,255})'""")
_WORD = re.compile(r"[\w.@+%/\\-]+")
_IN_LATIN = re.compile(r"[\w./-]+", re.ASCII)  # Chinese and Japanese put no space around a name
_PLACE = re.compile(r"(?:::|[#:](?=\w))[^/]*$")  # a test's name, a section or a line


async def named_files(spec: GoalSpec, read: Reader) -> dict[str, str]:
    """The text of the files that the goal names, in the order that it names them."""
    text = "\n".join([*spec.criteria().values(), spec.contract.stop_when or ""])
    paths = list(dict.fromkeys(filter(None, map(plain_path, _candidates(text)))))[:_MOST_CANDIDATES]
    found = await read(paths) if paths else {}
    return {path: found[path] for path in [path for path in paths if path in found][:MOST_NAMED]}


def plain_path(text: str) -> str:
    """The path as a snapshot spells it, or empty if the text is no path."""
    path = posixpath.normpath(_PLACE.sub("", text.strip()).replace("\\", "/"))
    return path if path.strip("./") and len(path) <= 1024 and path.isprintable() else ""


def _candidates(text: str) -> Iterator[str]:
    """Every word that could be a file's name. The snapshot then tells which are."""
    found = [(match.start(), match[match.lastindex or 0]) for match in _QUOTED.finditer(text)]
    for match in (*_WORD.finditer(text), *_IN_LATIN.finditer(text)):
        word = match[0].rstrip(".")
        if re.search(r"[./\\]|file$", word) or (len(word) > 3 and word.isupper()):
            found += [(match.start(), each) for each in (word, unquote(word.lstrip("@")), word.strip("_"))]
    return (word for _, word in sorted(found))
