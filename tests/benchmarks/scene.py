"""What each measurement starts from: a folder, an empty Goalward home, a scripted agent and judge."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.editor import Editor
from tests.support.project import Project
from tests.support.scripted_model import ScriptedModel, verdict
from tests.support.waiting import until

GOALWARD = Path(sys.executable).with_name("goalward")
# The check and the judge answer at once, so nearly all the time that passes is Goalward's.
# With a constraint to weigh, the judge is asked although the check fails.
GOAL = "Count up\ncheck: false\nconstraints: add no file"


class Scene(Project):
    def editor(self):
        editor = Editor([GOALWARD, "serve"], self.folder, self.env)
        editor.reaches(status="none")
        return editor

    def prompted(self, count):
        """When the agent got its prompt of that number."""
        until(lambda: len(self.agent.prompts) >= count, f"prompt {count}")
        return self.agent.events("prompt")[count - 1]["at"]


@contextmanager
def scene(folder=None):
    with tempfile.TemporaryDirectory() as root, ScriptedModel() as model:
        made = Scene(Path(root), model)
        made.folder = folder or made.folder
        made.configure(max_turns=10_000, stall_turns=10_000)
        made.judge.play(verdict("continue"))
        try:
            yield made
        finally:
            made.close()
