"""What a reader finds in the output, before it is looked up in the workspace."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

# What a tool counts columns in.
Unit = Literal["characters", "bytes", "utf16", "unknown"]


class Place(Struct, frozen=True):
    path: str  # as printed
    line: int
    column: int | None = None
    unit: Unit = "unknown"
    package: str = ""  # for a bare file name, an import path that ends with the file's folder


@dataclass
class Failure:
    rows: list[int]  # the lines of output that say most about it, counted from 0
    message: str = ""
    places: list[Place] = field(default_factory=list)  # one, or the frames of a stack trace
    test: str = ""
    warning: bool = False  # reported only when nothing worse is
    generic: bool = False  # if a reader that knows the tool reports the same line, that one wins
