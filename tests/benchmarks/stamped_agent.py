"""The scripted agent's process, with the time added to each event in its log."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import scripted_agent_process as agent

log = agent.log
agent.log = lambda event, **details: log(event, at=time.monotonic(), **details)
agent.main()
