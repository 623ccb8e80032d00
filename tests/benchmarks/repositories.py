"""Generated repositories of any size, the same for the same arguments."""

import random
import subprocess
import time

from tests.support.workspaces import git, repository

IGNORED = "*.log\n*.o\n/dist/\nbuild/\n.env\n.env.*\n!.env.example\ndocs/**/*.html\n"


def source_path(number):
    return f"package{number // 1000}/module{number // 25}/file{number}.py"


def generate(folder, files):
    """A packed repository, as a clone leaves it: 25 files of about 1 KB to a folder."""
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
    git(folder, "reset", "-q", "--hard")
    # Git reads every file that is as new as its index, which would make `git status` look slow.
    time.sleep(1.1)
    git(folder, "status")
    return folder
