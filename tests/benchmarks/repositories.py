"""Generated repositories of any size, the same for the same arguments."""

import atexit
import functools
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.workspaces import git, repository

IGNORED = "*.log\n*.o\n/dist/\nbuild/\n.env\n.env.*\n!.env.example\ndocs/**/*.html\n"


def source_path(number):
    return f"package{number // 1000}/module{number // 25}/file{number}.py"


def repository_of(files):
    """Made once for the whole run, and handed out with no change in it."""
    folder = _generated(files)
    git(folder, "reset", "-q", "--hard")
    # Git reads every file that is as new as its index, which would make `git status` look slow.
    time.sleep(1.1)
    git(folder, "status")
    return folder


def git_status(folder):
    """At its quickest: it does not write the index."""
    command = ["git", "--no-optional-locks", "status", "--porcelain"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)


@functools.cache
def _generated(files):
    """A packed repository, as a clone leaves it: 25 files of about 1 KB to a folder."""
    folder = Path(tempfile.mkdtemp()).resolve()
    atexit.register(shutil.rmtree, folder)
    dice = random.Random(files)
    contents = {".gitignore": IGNORED}
    for number in range(files - 1):
        contents[source_path(number)] = "".join(f"value{line} = {dice.random()}\n" for line in range(36))
    stream = "commit refs/heads/main\ncommitter Test <test@example.invalid> 1 +0000\ndata 0\n" + "".join(
        f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in contents.items()
    )
    repository(folder)
    subprocess.run(
        ["git", "--git-dir", folder / ".git", "fast-import", "--quiet"], input=stream.encode(), check=True
    )
    return folder
