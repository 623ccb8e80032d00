"""How many of a project's latest commits that change source and tests `goalward verify` calls proven.

    python scripts/replay_commits.py CLONE --check COMMAND

CLONE is a throw-away clone with its dependencies installed: each commit is checked out in it, by force.
"""

import argparse
import json
import shlex
import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from measure_guards import commits


def timed(command: str, clone: Path) -> tuple[float, bytes]:
    started = time.monotonic()
    output = subprocess.run(command, shell=True, cwd=clone, capture_output=True).stdout
    return time.monotonic() - started, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=lambda path: Path(path).resolve())
    parser.add_argument("--check", metavar="COMMAND", required=True)
    parser.add_argument("--commits", type=int, default=15)
    parser.add_argument(
        "--goalward", default=shlex.join([sys.executable, "-m", "goalward"]), help="to compare"
    )
    options = parser.parse_args()
    clone, levels = options.clone, Counter[str]()
    tip = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=clone, text=True).strip()
    try:
        for title, _ in list(islice(commits(clone), options.commits)):
            commit = title.partition(" ")[0]
            subprocess.run(["git", "checkout", "-q", "--force", commit], cwd=clone, check=True)
            alone, _ = timed(options.check, clone)
            words = shlex.join(["verify", "--base", f"{commit}^", "--json", "--check", options.check])
            seconds, output = timed(f"{options.goalward} {words}", clone)
            report = json.loads(output.splitlines()[-1])
            levels[level := report.get("proof") or "the check fails"] += 1
            said = " ".join(report.get("proof_facts") or [report.get("reason") or report["text"]])
            print(f"{title[:70]}\n    {level}, in {seconds:.1f} s against {alone:.1f} s: {said}", flush=True)
    finally:
        subprocess.run(["git", "checkout", "-q", "--force", tip], cwd=clone, check=True)
    print(", ".join(f"{level}: {count}" for level, count in levels.most_common()))


if __name__ == "__main__":
    main()
