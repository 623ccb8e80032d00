"""Real child processes for a test, each ended when the test is over."""

import os
import subprocess
import uuid

from goalward.processes.tree import MARKER, identify, sweep
from tests.support.processes import come_to_rest
from tests.support.waiting import until


def written_pid(path):
    """The pid that a shell wrote to `path`, or None until it has."""
    text = path.read_text() if path.exists() else ""
    return int(text) if text.endswith("\n") else None


class Children:
    """Starts shell commands as an agent would: with the marker of a goal that no other test shares."""

    def __init__(self, folder):
        self.folder = folder
        self.goal_id = uuid.uuid4().hex
        self.env = {MARKER: self.goal_id}
        self._started = []

    def start(self, command, *, marked=True, **options):
        env = {**os.environ, **self.env} if marked else None
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
        child = subprocess.Popen(
            command, shell=True, cwd=self.folder, env=env, stderr=subprocess.DEVNULL, **options
        )
        self._started.append(child)
        process = identify(child.pid)
        come_to_rest(child.pid)
        return process

    def named(self, name):
        """The process whose pid a command writes to the file `name`."""
        pid = until(lambda: written_pid(self.folder / name), f"the pid in {name}")
        come_to_rest(pid)
        return identify(pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        sweep(self.goal_id)
        for child in self._started:
            child.kill()
            child.wait()
