"""The programs that these tests run, as `cmd` and the scripted agent both read them."""

import sys
from pathlib import Path

PYTHON = f'"{Path(sys.executable).as_posix()}" -B -S'
CHECK = f"{PYTHON} -m unittest"
SLEEP = f'{PYTHON} -c "import time; time.sleep(600)"'
# Under Wine, each process that asks an endpoint spends seconds on imports, so only one test does.
AGENT_AS_JUDGE = {"provider": "agent"}
