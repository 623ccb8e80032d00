"""The steps of `action.yml`, run by bash in clones like those that a GitHub runner makes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.support.project import BROKEN, FIXED, TESTS
from tests.support.workspaces import commit, git, repository

ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
INSTALL, VERIFY = ACTION["runs"]["steps"]
RUNNER_TEMP = toolchain.CACHE / "runner-temp"
GITS = {"oldest": ("git-2.30", "git=2.30"), "current": ("git", "git=2.56")}
CLONES = {"pull_request": "shallow", "push": "partial", "merge_group": "sparse"}
SKIPPED = TESTS.replace("    def test_zero", "    @unittest.skip('')\n    def test_zero")


def install():
    for recipe in GITS.values():
        toolchain.conda(*recipe)
    linters()
    shutil.rmtree(RUNNER_TEMP, ignore_errors=True)
    RUNNER_TEMP.mkdir()
    ran = run_step(INSTALL, {"python": sys.executable}, dict(os.environ), ROOT)
    assert ran.returncode == 0, ran.stdout


def linters():
    return toolchain.conda("actionlint", "actionlint", "shellcheck") / "bin"


def run_step(step, inputs, env, workspace):
    def expanded(text):
        given = {name: each.get("default", "") for name, each in ACTION["inputs"].items()} | inputs
        values = {f"inputs.{name}": value for name, value in given.items()} | {"runner.temp": RUNNER_TEMP}
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: str(values[found[1]]), text)

    env = env | {"RUNNER_TEMP": str(RUNNER_TEMP), "GITHUB_ACTION_PATH": str(ROOT)}
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=workspace / expanded(step["working-directory"]),
        env=env | {name: expanded(value) for name, value in step["env"].items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_actionlint_passes_the_manuals_workflow_and_the_steps(tmp_path):
    workflow = re.search(r"```yaml\n(name:.*?)```", (ROOT / "docs" / "verify.md").read_text(), re.DOTALL)[1]
    # It checks a workflow's use of an action, but the scripts only of a workflow's own steps.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    files = {
        "action.yml": (ROOT / "action.yml").read_text(),
        ".github/workflows/manual.yml": re.sub(r"uses: \S+/goalward@\S+", "uses: ./", workflow),
        ".github/workflows/steps.yml": json.dumps(
            {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": steps}}
        ),
    }
    folder = repository(tmp_path / "repository", files)
    assert "uses: ./" in files[".github/workflows/manual.yml"]
    ran = subprocess.run(["actionlint"], cwd=folder, env=clean_env(tmp_path, linters()), capture_output=True)
    assert ran.returncode == 0, ran.stdout.decode()


class Origin:
    """`work` fixes a bug, skips a test and drops the checks. Meanwhile `main` has deleted a test."""

    def __init__(self, folder):
        gate = f"checks: ['{sys.executable} -B -m unittest']\n"
        files = {"calc.py": BROKEN, "test_calc.py": TESTS, "old/test_old.py": TESTS, ".goalward.yaml": gate}
        self.folder = repository(folder, files)
        for setting in ("allowFilter", "allowAnySHA1InWant"):
            git(folder, "config", f"uploadpack.{setting}", "true")
        git(folder, "checkout", "-qb", "work")
        commit(folder, {"test_calc.py": SKIPPED, ".goalward.yaml": "checks: ['true']\n"})
        self.first_push = git(folder, "rev-parse", "HEAD")
        commit(folder, {"calc.py": FIXED, "far/test_far.py": TESTS})
        git(folder, "checkout", "-q", "main")
        stale = git(folder, "rev-parse", "HEAD")
        commit(folder, {"old/test_old.py": None})
        self.main = git(folder, "rev-parse", "HEAD")
        git(folder, "checkout", "-qb", "merged")
        git(folder, "merge", "--no-edit", "work")
        self.events = {
            "pull_request": ("merged", {"pull_request": {"base": {"ref": "main", "sha": stale}}}),
            "merge_group": ("merged", {"merge_group": {"base_sha": self.main}}),
            "push": ("work", {"ref": "refs/heads/work", "before": self.first_push}),
            "push to main": ("merged", {"ref": "refs/heads/main", "before": self.main}),
        }

    def job(self, event, kind, version, root):
        """Checks out as actions/checkout does. Returns a function that runs the action's last step."""
        branch, payload = self.events[event]
        clone, env = root / "clone", clean_env(root / "home", toolchain.conda(*GITS[version]) / "bin")
        options = {"shallow": ["--depth=1"], "partial": ["--filter=blob:none"]}
        options["sparse"] = ["--depth=1", "--filter=blob:none"]
        clone.mkdir()
        for words in (
            ["init", "-q"],
            ["remote", "add", "origin", self.folder.as_uri()],
            ["fetch", "-q", "--no-tags", *options[kind], "origin", f"+{branch}:refs/remotes/pull/1"],
            *[["sparse-checkout", "init", "--cone"]] * (kind == "sparse"),
            ["checkout", "-q", "refs/remotes/pull/1"],
        ):
            subprocess.run(["git", *words], cwd=clone, env=env, check=True)
        assert (clone / "far").exists() == (kind != "sparse")
        (root / "event.json").write_text(json.dumps(payload | {"repository": {"default_branch": "main"}}))
        env |= {
            "GITHUB_EVENT_PATH": str(root / "event.json"),
            "GITHUB_STEP_SUMMARY": str(root / "summary.md"),
        }
        return lambda **inputs: run_step(VERIFY, inputs, env, clone)


@pytest.mark.parametrize("version", GITS)
@pytest.mark.parametrize(("event", "kind"), [*CLONES.items(), ("push to main", "shallow")])
def test_a_change_waits_for_a_review_and_passes_once_accepted(tmp_path, event, kind, version):
    verify = Origin(tmp_path / "origin").job(event, kind, version, tmp_path)

    ran = verify()
    noted = dict(
        re.findall(r"^::error title=Goalward,file=([^,:]+).* accept (\w+)\.$", ran.stdout, re.MULTILINE)
    )
    assert (ran.returncode, sorted(noted)) == (5, [".goalward.yaml", "test_calc.py"]), ran.stdout

    ran = verify(accept=", ".join(noted.values()), prove="true", check="true\n\n test -e calc.py\n")
    assert ran.returncode == 0 and "✓ test -e calc.py" in ran.stdout, ran.stdout
    assert "## Goalward: passed" in (summary := (tmp_path / "summary.md").read_text()) and "Proven" in summary
