"""Following a log file that may appear late, be rewritten or grow without end. Blocking."""

from collections.abc import Sequence
from pathlib import Path

from goalward.processes.printed import plain_text

_BLOCK = 262_144
_REMEMBERED = 4_096


class LogReader:
    def __init__(self, path: Path, offset: int, secrets: Sequence[str] = ()) -> None:
        self.path = path
        self.start = offset  # where new output begins: 0 once the file has been rewritten
        self.behind = False  # whether the last read left more to read
        self._offset = offset
        self._secrets = secrets
        self._last = b""  # the bytes just before the offset

    def read(self) -> str:
        """The next new text, or "". An unfinished line is given again when more of it comes."""
        try:
            data = self._read_on()
        except OSError:
            data = b""
        self.behind = len(data) == _BLOCK
        if not data:
            return ""
        _, newline, unfinished = self._last.rpartition(b"\n")
        mid_line = not newline and len(unfinished) == _REMEMBERED
        self._offset += len(data)
        self._last = (self._last + data)[-_REMEMBERED:]
        return plain_text(unfinished + data, self._secrets, cut_before=mid_line, cut_after=self.behind)

    def _read_on(self) -> bytes:
        # Opening a named pipe would block.
        if not self.path.is_file():
            return b""
        with self.path.open("rb") as file:
            file.seek(self._offset - len(self._last))
            if self.path.stat().st_size < self._offset or file.read(len(self._last)) != self._last:
                self.start = self._offset = file.seek(0)
                self._last = b""
            return file.read(_BLOCK)
