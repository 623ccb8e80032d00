"""Lines of text, and converting between code-point columns and the editor's position encoding."""

import re
from dataclasses import dataclass

from lsprotocol import types

LINE_END = re.compile(r"\r\n|\r|\n")
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass
class Text:
    """Lines are kept without their ends. A position past the end of a line or the text means that end."""

    lines: list[str]
    encoding: types.PositionEncodingKind

    @classmethod
    def of(cls, text: str, encoding: types.PositionEncodingKind) -> "Text":
        return cls(LINE_END.split(text), encoding)

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def position(self, line: int, column: int) -> types.Position:
        if line >= len(self.lines):
            line, column = len(self.lines) - 1, len(self.lines[-1])
        codec, width = CODECS[self.encoding.value]
        return types.Position(line, len(self.lines[line][:column].encode(codec, "surrogatepass")) // width)

    def locate(self, position: types.Position) -> tuple[int, int]:
        """The line and the code-point column."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        codec, width = CODECS[self.encoding.value]
        units = self.lines[position.line].encode(codec, "replace")[: position.character * width]
        return position.line, len(units.decode(codec, "ignore"))

    def range(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self.position(line, start), self.position(line, end))

    def line_range(self, line: int, start: int | None = None) -> types.Range:
        """From `start`, or else from the indentation, to the end of the line."""
        line = max(0, min(line, len(self.lines) - 1))
        content = self.lines[line].rstrip()
        if start is None or not 0 <= start < len(content):
            start = len(content) - len(content.lstrip())
        return self.range(line, start, len(content))

    def whole_range(self) -> types.Range:
        return types.Range(types.Position(0, 0), self.position(len(self.lines), 0))

    def edit(self, change: types.TextDocumentContentChangeEvent) -> None:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            self.lines = LINE_END.split(change.text)
            return
        first, start = self.locate(change.range.start)
        last, end = self.locate(change.range.end)
        edited = self.lines[first][:start] + change.text + self.lines[last][end:]
        self.lines[first : last + 1] = LINE_END.split(edited)
