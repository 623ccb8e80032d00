"""Counting lines without git gives what git gives."""

import random

from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.contents.patches import line_counts


def test_texts_at_hand_are_counted_as_git_counts_them(tmp_path):
    pick, objects = random.Random(1), Objects(tmp_path)
    objects.create()
    pieces = [b"a\n", b"b\n", b"c\r\n", b"\n", b"d", b"e\rf\n", b"g\n", b"h\n", b"\0"]

    def blob():
        return objects.write(b"".join(pick.choices(pieces, [9] * 8 + [1], k=pick.randrange(5))))

    for _ in range(10):
        pairs = [(blob(), blob()) for _ in range(40)] + [(None, blob()), (blob(), None)]
        assert all(oid in objects.recent for pair in pairs for oid in pair if oid)
        assert line_counts(objects, pairs) == line_counts(Objects(tmp_path), pairs)
