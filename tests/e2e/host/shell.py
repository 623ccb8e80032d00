import json
import subprocess
from pathlib import Path

from tests.e2e.sandbox import clean_env
from tests.e2e.vscode.pricing_project import Project
from tests.support.project import finish
from tests.support.waiting import until


class Shell:
    """A user's shell in a project, on a machine where VS Code has published its host."""

    def __init__(self, root, host, model):
        self.project = Project(root / "shop")
        self.folder = self.project.folder
        self.home = root / "goalward"
        self.home.mkdir()
        self.env = clean_env(root / "home") | {"GOALWARD_HOME": str(self.home)}
        self.user_data = Path(self.env["XDG_CONFIG_HOME"], "Code")
        self.entry = host.publish(self.user_data)
        self.children = []
        self._judge = {"provider": "custom", "model": "judge", "base_url": model.url}
        self.configure()

    def configure(self, judge=None, **agent):
        config = {"goals": {"retry_delay": "0.2s"}, "agent": agent}
        config["auxiliary"] = {"goal_judge": self._judge if judge is None else judge}
        (self.home / "config.yaml").write_text(json.dumps(config))

    def start(self, command, *words, program=("goalward",)):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        words = [*program, command, "--json", *words]
        self.children.append(subprocess.Popen(words, cwd=self.folder, env=self.env, text=True, **pipes))
        return self.children[-1]

    def run(self, *words, **options):
        return finish(self.start(*words, **options))

    def reach(self, held):
        until(lambda: held.reached or self.children[-1].poll() is not None, "the scripted step")
        assert held.reached, finish(self.children[-1]).out


def standing(ended):
    return ended.status["status"], ended.status["cause"]


def turns(ended):
    return [record for record in ended.records if record.get("type") == "turn"]
