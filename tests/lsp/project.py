"""A folder with one bug, a check that names its line, a scripted agent and a scripted judge."""

import shlex
import sys

from tests.support.scripted_agent import ScriptedAgent, write
from tests.support.scripted_model import verdict

BROKEN = "title = 'Пример 例 😀'\nlabel = 'é😀'; total = BROKEN\n"
FIXED = BROKEN.replace("BROKEN", "3")
LINTER = """\
import sys
for number, line in enumerate(open("app.py", encoding="utf-8"), 1):
    if "BROKEN" in line:
        sys.exit(f"app.py:{number}:{line.index('BROKEN') + 1}: F821 the total is broken")
"""
CHECK = f"{shlex.quote(sys.executable)} -S inspect_app.py"
GOAL = f"Repair the total\ncheck: {CHECK}\nsubgoal: keep the title\n"
FIX = [write("app.py", FIXED), "Repaired it."]


class Project:
    def __init__(self, root, model):
        self.root = root
        self.folder = root / "my проект"
        self.folder.mkdir()
        self.app = self.folder / "app.py"
        self.app.write_text(BROKEN, encoding="utf-8")
        (self.folder / "inspect_app.py").write_text(LINTER)
        self.goal_file = self.folder / "GOAL.md"
        self.agent = ScriptedAgent(root / "agent", FIX)
        self.judge = model.judge
        self.judge.play(verdict("done", "The total is right."))
        self._url = model.url

    def settings(self, **goals):
        judge = {"provider": "custom", "base_url": self._url, "model": "judge"}
        return {"goals": goals, "agent": {"command": self.agent.command}, "auxiliary": {"goal_judge": judge}}
