"""The reaper's own process: `reaper_main.py GOAL_ID STAMP IMPORT_ROOT...`.

Each line of input names the goal's sessions, or else the process to spare, or none. It imports next to
nothing until the input ends.
"""

import os
import sys

DISMISSED = "dismissed"
SESSIONS = "sessions"


def main(goal_id: str, stamp: str, *import_roots: str) -> None:
    # Leave the owner's process tree: editors end a server by killing the whole tree.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    spared: list[str] = []
    leaders: list[str] = []
    for line in sys.stdin:
        if line.strip() == DISMISSED:
            return
        if line.startswith(SESSIONS):
            leaders = line.split()[1:]
        else:
            spared = line.split()

    sys.path.extend(import_roots)
    from pathlib import Path

    from goalward.goal.evidence import ProcessId
    from goalward.processes import copies, sessions
    from goalward.processes.tree import CLEANS_UP, interrupt, marked, sweep

    for pid, started in (leader.split("@") for leader in leaders):
        sessions.remember(goal_id, ProcessId(int(pid), float(started)))
    interrupt(process.pid for process in marked(goal_id, CLEANS_UP))
    sweep(goal_id, ProcessId(int(spared[0]), float(spared[1])) if spared else None)
    Path(stamp).touch()
    copies.sweep()


if __name__ == "__main__":
    main(*sys.argv[1:])
