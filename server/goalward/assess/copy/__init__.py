"""Running the user's checks on other trees, in a copy of the workspace that can harm nothing of theirs.

The copy is a git repository of its own, so a script that asks git for the top finds the copy. Where Linux
has Landlock, a run can write only in the copy, the temporary folder and the tools' caches, so installed
packages can be linked. Elsewhere, and for a check that must write to its packages, they are cloned or copied.
"""

from collections.abc import Mapping

# The files in which a tree differs from the one that the copy was made of. None is a file to delete.
Overlay = Mapping[str, bytes | None]


class NotShownError(Exception):
    """Why a run cannot answer its question, as the end of a sentence."""


class ObstructedError(NotShownError):
    """The cause is in the check or the machine, so no change to the work would help."""
