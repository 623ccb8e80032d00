"""Values are frozen msgspec Structs. Unlike dataclasses, they take next to no time to define, and every
command in the shell defines about a hundred as it starts.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # mypy checks the names and types of the changes only for this one
    from dataclasses import replace
else:
    from msgspec.structs import replace

__all__ = ["replace"]
