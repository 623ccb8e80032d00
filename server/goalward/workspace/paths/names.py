"""File names as they are shown."""

import os


def shown(path: str) -> str:
    """Bytes that are not UTF-8 are written as `\\xNN`, so that the name can be printed and sent as JSON."""
    return os.fsencode(path).decode(errors="backslashreplace")
