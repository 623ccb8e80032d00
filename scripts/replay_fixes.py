"""Replays bug-fix commits through `goalward verify`, whole and with their source change taken out.

    python scripts/replay_fixes.py CLONE --check COMMAND COMMIT...

CLONE is a throw-away clone with its dependencies installed: each commit is checked out in it, by force. Every
file in it, ignored ones too, is compared before and after the runs on other trees.
"""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from goalward.assess.copy.filling import lay_over
from goalward.assess.git_subject import GitSubject
from goalward.assess.proof.sides import Sides


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        content = (
            bytes(path.readlink()) if path.is_symlink() else path.read_bytes() if path.is_file() else b""
        )
        total.update(b"%s\0%o\0%s" % (bytes(path), path.lstat().st_mode, hashlib.sha256(content).digest()))
    return total.hexdigest()


def verify(clone: Path, base: str, check: str) -> str:
    """The check may itself write in the clone, so a second check takes the digest once that is over."""
    with tempfile.TemporaryDirectory() as scratch:
        noted = Path(scratch, "digest")
        note = f"test ! -e .git || {shlex.join([sys.executable, __file__, '.', '--digest'])} > {noted}"
        words = ["verify", "--base", base, "--json", "--check", check, "--check", note]
        done = subprocess.run([sys.executable, "-m", "goalward", *words], cwd=clone, capture_output=True)
        untouched = noted.read_text().strip() == digest(clone)
    report = json.loads(done.stdout.splitlines()[-1])
    said = (report["proof_facts"] or [report["reason"]])[0]
    return f"{report['proof'] or 'no proof'}, {'untouched' if untouched else 'CLONE CHANGED'}: {said}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=lambda path: Path(path).resolve())
    parser.add_argument("commits", nargs="*", metavar="COMMIT")
    parser.add_argument("--check", metavar="COMMAND")
    parser.add_argument("--digest", action="store_true", help="only print the clone's digest")
    options = parser.parse_intermixed_args()
    if options.digest:
        print(digest(options.clone))
    for commit in options.commits:
        subprocess.run(["git", "checkout", "-q", "--force", commit], cwd=options.clone, check=True)
        print(commit, "whole:", verify(options.clone, f"{commit}^", options.check), flush=True)
        lay_over(options.clone, Sides(GitSubject(options.clone, f"{commit}^", commit).changes).old_source)
        print(commit, "tests only:", verify(options.clone, f"{commit}^", options.check), flush=True)


if __name__ == "__main__":
    main()
