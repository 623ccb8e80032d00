"""Finding the tests and helpers in a file, one module for each language."""

from goalward.assess.guards import paths
from goalward.assess.guards.outline import go, java, javascript, python, rust
from goalward.assess.guards.outline.model import Outline

_READERS = {
    "python": python.read,
    "javascript": javascript.read,
    "typescript": javascript.read,
    "tsx": javascript.read,
    "go": go.read,
    "rust": rust.read,
    "java": java.read,
}


def outline_of(path: str, language: paths.Language, source: str, *, collected: bool) -> Outline:
    outline = Outline(path, language, source, collected)
    _READERS[language](outline)
    return outline
