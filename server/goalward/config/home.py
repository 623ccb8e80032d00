"""Where the configuration and the state live."""

import os
from pathlib import Path

from msgspec import Struct


class Home(Struct, frozen=True):
    config_file: Path
    state: Path

    @classmethod
    def find(cls) -> "Home":
        if moved := os.environ.get("GOALWARD_HOME"):
            folder = Path(moved).expanduser().resolve()
            return cls(folder / "config.yaml", folder)
        import platformdirs

        return cls(
            platformdirs.user_config_path("goalward", appauthor=False) / "config.yaml",
            platformdirs.user_state_path("goalward", appauthor=False),
        )
