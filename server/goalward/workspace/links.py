"""Symbolic links among the contents of files."""


class LinkTarget(bytes):
    """Where a link leads. It compares and diffs as content, but must be written out as a link."""
