"""`goalward` in a process that kills itself at a chosen moment. Forked from a server, to skip the imports."""

import json
import multiprocessing
import os
import signal
import sys
import threading
from itertools import count

import goalward
from goalward.cli.main import main

PRELOADED = [__name__, "goalward.cli.foreground", "goalward.commands.dispatch", "goalward.agents.acp.agent"]
PRELOADED += ["goalward.agents.acp.library", "httpx2", "httpcore2"]
SOURCE = os.path.dirname(goalward.__file__)  # noqa: PTH120


processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(PRELOADED)


class Command:
    """`goalward WORDS --json`, started."""

    numbers = count()

    def __init__(self, project, words, fatal_moment=None):
        self._output = project.root / f"output-{next(self.numbers)}.jsonl"
        arguments = (project.folder, project.env, [*words, "--json"], self._output, fatal_moment)
        self.process = processes.Process(target=run, args=arguments, daemon=True)
        self.process.start()

    def finish(self):
        """Its exit code and whole lines."""
        self.process.join()
        return self.process.exitcode, [json.loads(line) for line in self._output.read_text().split("\n")[:-1]]


def run(folder, env, words, output, fatal_moment=None):
    """A moment is a call or a return in Goalward's own code, on any thread. Their total is printed last."""
    os.chdir(folder)
    os.environ.update(env)
    sys.argv = ["goalward", *words]
    moments = count()

    def tick(frame, *_):
        if frame.f_code.co_filename.startswith(SOURCE) and next(moments) == fatal_moment:
            os.kill(os.getpid(), signal.SIGKILL)

    with output.open("w", buffering=1) as sys.stdout:
        if fatal_moment is not None:
            threading.setprofile(tick)
            sys.setprofile(tick)
        try:
            main()
        finally:
            sys.setprofile(None)
            print(next(moments))
