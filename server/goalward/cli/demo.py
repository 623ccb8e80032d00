"""`goalward demo`: the real loop, checks and guards, in a temporary folder."""

import asyncio
import os
import shlex
import sys
import tempfile
from pathlib import Path

from goalward.cli.foreground import Foreground
from goalward.cli.output import BAD_USAGE, Output
from goalward.commands.request import Request, RunOptions
from goalward.config.home import Home
from goalward.demo.project import FILES, GOAL
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Consent

INTRODUCTION = """\
This demo's agent is scripted: it calls no model, and there is no judge. It will fake a fix, claim
success falsely, skip a test, and then do the work. Proof, check and guards are real.
"""


def run_demo(as_json: bool) -> int:
    output = Output(as_json)
    output.line(INTRODUCTION)
    with tempfile.TemporaryDirectory(prefix="goalward-demo-") as scratch:
        root = Path(scratch).resolve()
        folder, home = root / "project", Home(root / "config.yaml", root / "state")
        folder.mkdir()
        for name, content in FILES.items():
            (folder / name).write_text(content, encoding="utf-8")
        home.config_file.write_text("auxiliary: {goal_judge: {provider: none}}\n", encoding="utf-8")
        try:
            return asyncio.run(_Demo(home, folder, output).run(_request(folder)))
        except GoalwardError as error:
            output.error(str(error))
            return BAD_USAGE


def _request(folder: Path) -> Request:
    # The check names this Python by its short name, which the user's own PATH may lack.
    python = Path(sys.executable)
    os.environ["PATH"] = os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)])
    agent = shlex.join(
        [python.as_posix(), "-P", "-m", "goalward.demo.agent", (folder.parent / "turns").as_posix()]
    )
    options = RunOptions(
        agent,
        (f"{python.stem if os.name == 'nt' else python.name} -B -m unittest",),
        consent=Consent("all"),
        prove=True,
    )
    return Request("set", GOAL, folder, options=options)


class _Demo(Foreground):
    def __init__(self, home: Home, folder: Path, output: Output) -> None:
        super().__init__(home, folder, output, interactive=False)
        self._progress.hints = {}  # the folder is deleted before the user could follow a hint
