"""Running the user's checks on other trees, away from the user's folder."""

from collections.abc import Mapping

Overlay = Mapping[str, bytes | None]
