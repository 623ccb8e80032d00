"""Which findings a person means by an id, a path or `all`."""

import posixpath
import re

from goalward.goal.evidence import Finding

_ID = re.compile(r"[0-9a-f]{12}")


def finding_id(found: Finding) -> str:
    return found.key.rpartition(":")[2]


def means(word: str, found: Finding) -> bool:
    """An id is never read as a path, or a change could put its findings in a folder of that name."""
    if _ID.fullmatch(word):
        return word == finding_id(found)
    return word == "all" or is_under(found.path, word)


def is_under(path: str | None, place: str) -> bool:
    """Whether `path` is that file, or is in that folder."""
    return f"{path or ''}/".startswith(posixpath.normpath(place.replace("\\", "/")) + "/")
