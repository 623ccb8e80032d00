"""Every command in the tutorial and the README works as the page says, with the scripted agent."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from goalward.judge.trial_cases import CASES
from goalward.processes.tree import end_processes, marked
from tests.e2e.sandbox import clean_env
from tests.support.manual import INSTALL, README, ROOT, TUTORIAL, commands, quoted_commands, steps
from tests.support.project import FIXED
from tests.support.scripted_agent import ask, verdict, write

# These need the network or an editor, or are this suite. Each has the file that runs it, and the words there.
RUN_ELSEWHERE = {
    INSTALL: ("tests/e2e/test_installing.py", "shlex.split(INSTALL)"),
    "goalward install claude": ("tests/e2e/test_in_clients.py", 'client.goalward("install", client.name)'),
    "make test": (".ci/run", "\nmake test\n"),
    "make vsix": ("tests/e2e/vscode/code_server.py", '"build_vsix.py"'),
    "code --install-extension dist/goalward.vsix": (
        "tests/e2e/vscode/code_server.py",
        '"--install-extension", VSIX',
    ),
}
# Where each of the README's other commands is typed, and a line of what it must print.
RUN_HERE = {
    "goalward demo": (".", "✓ done · … · proven · …"),
    "make demo": ("clone", "✓ done · … · proven · …"),
    'goalward run "Make the tests pass" --check "pytest -q"': ("project", "✓ done · … · proven · …"),
    """make run GOAL="Make the tests pass" DIR=~/project ARGS='--check "pytest -q"'""": (
        "clone",
        "✓ done · Make the tests pass · … · proven · …",
    ),
    "goalward run --plan PLAN.md --commit --worktree --detach --yes": ("project", "…· proven · commit …"),
    'goalward verify --base origin/main --check "pytest -q"': ("project", "…Proven: …test_sum…"),
}


class Reader:
    """Types into a shell, in a home folder that has only a git identity and the choice of agent."""

    def __init__(self, project):
        self.folder = self.home = project.root
        self.env = clean_env(self.home) | {"OWNERS_OF": str(self.home)}
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        self.env["GOALWARD_HOME"] = str(project.home.state)
        project.configure(judge={"provider": "agent"})

    def type(self, script, exit_code=0):
        done = subprocess.run(
            ["bash", "-ec", f"{script}\npwd > ~/.folder"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == exit_code, f"{script}\n{done.stdout}"
        if not exit_code:
            self.folder = Path((self.home / ".folder").read_text().strip())
        return done.stdout


@pytest.fixture
def reader(project):
    yield Reader(project)
    end_processes(marked(str(project.root), "OWNERS_OF"))


def assert_shows(output, shown):
    """The output has these whole lines, in this order. An ellipsis stands for any text."""
    rest = iter(output.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, each) for each in rest), f"{line}\nis not in:\n{output}"


def script_the_tutorial(agent):
    def slugs(imports, *body):
        return write("slugs.py", f"{imports}def slugify(title):\n" + "".join(f"    {x}\n" for x in body))

    def new_test(name, title, slug):
        head = "import unittest\n\nfrom slugs import slugify\n\n\nclass Test(unittest.TestCase):\n"
        test = f'    def test_{name}(self):\n        self.assertEqual(slugify("{title}"), "{slug}")\n'
        return write(f"test_{name}.py", head + test)

    imports = "import re\nimport unicodedata\n\n\n"
    words = 'return "-".join(re.findall(r"[a-z0-9]+", title.lower()))'
    plain = 'title = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()'
    install = "pip install unidecode"
    agent.play(
        "OK",
        [
            slugs("", 'return title.lower().replace(",", "").replace(" ", "-")'),
            "I removed the punctuation. All done.",
        ],
        [slugs("import re\n\n\n", words), "Final report: slugify now keeps only letters and digits."],
        [
            ask(title=install, kind="execute", rawInput={"command": install}),
            slugs(imports, plain, words),
            new_test("accents", "Café", "cafe"),
            "Done.\n\nCommit message:\n```\nStrip accents from slugs\n```",
        ],
        [
            slugs(imports, plain, f'{words} or "untitled"'),
            new_test("empty", "?!", "untitled"),
            'Done.\n\nCommit message:\n```\nName an empty slug "untitled"\n```',
        ],
    )
    agent.judge(
        *(verdict(case.expected, wait_on_pid=4182) for case in CASES),
        verdict("done", "Punctuation is dropped, and both tests pass."),
        verdict("done"),
    )


def test_the_tutorial_can_be_followed(project, reader):
    script_the_tutorial(project.agent)
    for script, shown in steps(TUTORIAL):
        if script not in RUN_ELSEWHERE:
            assert_shows(reader.type(script, exit_code=int(script == "python3 -m unittest")), shown)
    assert (reader.folder / "PLAN.md").read_text(encoding="utf-8").count("- [x]") == 2
    assert reader.type("git status --short") == ""


def test_no_command_is_left_untried():
    assert set(commands(README)) == {*RUN_HERE, *RUN_ELSEWHERE}
    assert set(quoted_commands(TUTORIAL)) <= {script for script, _ in steps(TUTORIAL)}
    for path, words in RUN_ELSEWHERE.values():
        assert words in (ROOT / path).read_text(encoding="utf-8")
    assert re.search(r"^vsix:.*\n\t.* scripts/build_vsix.py\n\n", (ROOT / "Makefile").read_text(), re.M)


def clone_with_its_environment(folder):
    """Make finds the environment up to date, and so installs nothing."""
    (folder / ".venv").mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, folder)
    (folder / ".venv" / "bin").symlink_to(Path(sys.executable).parent)
    (folder / ".venv" / ".runtime").touch()


@pytest.mark.parametrize("command", RUN_HERE)
def test_a_command_of_the_readme(project, reader, command):
    folder, shown = RUN_HERE[command]
    clone_with_its_environment(reader.home / "clone")
    project.write("PLAN.md", "- [ ] Fix add()\n")
    project.write("pytest.ini", "[pytest]\n")
    project.commit_all()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    project.agent.judge(verdict("done"))
    if " verify " in command:
        project.write("calc.py", FIXED)
    output = reader.type(f"cd {folder}\n{command}")
    if "--detach" in command:
        output = reader.type("goalward attach")
    assert_shows(output, [shown])
