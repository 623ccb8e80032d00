"""Backslashes, names in any case, CRLF, read-only files and code pages."""

import stat
import subprocess
from datetime import UTC, datetime

from goalward.goal.resets import seconds_to_reset
from tests.support import workspaces
from tests.support.project import FIXED, TESTS
from tests.support.scripted_agent import delete, write
from tests.support.workspaces import tree
from tests.windows.programs import CHECK


def git(project, *words, given=b""):
    """With the user's settings, so it converts line ends."""
    done = subprocess.run(["git", *words], cwd=project.folder, input=given, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def commit_as_a_user(project):
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(project, *words)


def test_the_demo(project):
    run = project.shell("demo")
    assert (run.code, run.err) == (0, "")
    assert "✓ done" in run.out and "proven" in run.out


async def test_boundaries_with_backslashes_and_mixed_case(project, loop):
    workspaces.write(
        project.folder, {"src/App/main.py": "0\n", "src/App/keys/k.txt": "0\n", "docs/a.md": "0\n"}
    )
    inside = [write(r"SRC\app\MAIN.py", "1\n"), write(r"Docs\New.MD", "1\n")]
    project.agent.play(
        [*inside, write(r"src\app\KEYS\k.txt", "1\n"), write("calc.py", FIXED), "Done."], "Done."
    )
    (project.folder / "test_calc.py").unlink()
    docs = str(project.folder / "DOCS" / "*.md").swapcase()
    status = await loop.run(f"Tidy up\nboundaries: .\\SRC\\app\\, `{docs}`, !Src\\APP\\Keys")
    assert status["cause"] == "boundary"
    await loop.do("answer", "revert all")
    status = await loop.stopped()
    assert status["status"] == "done"
    names = ("src/App/main.py", "docs/New.MD", "src/App/keys/k.txt")
    assert [project.read(name) for name in names] == ["1\n", "1\n", "0\n"]
    assert project.read("calc.py") != FIXED


def test_a_piped_diff_applies_and_a_rollback_restores_every_byte(project):
    files = {
        "crlf.txt": "один\r\nдва\r\n",
        "lf.txt": "a\nb\n",
        "mixed.txt": "a\r\nb\n",
        "sub/Name.txt": "x\r\n",
    }
    workspaces.write(project.folder, files | {"locked.txt": "0\r\n"})
    commit_as_a_user(project)
    (project.folder / "locked.txt").chmod(stat.S_IREAD)
    before = tree(project.folder)
    edits = [write(name, "три\r\n") for name in ("crlf.txt", "lf.txt", "mixed.txt", "new.bat")]
    project.agent.play([*edits, delete("sub/Name.txt"), write("sub/NAME.txt", "y\r\n"), "Done."])
    run = project.shell("run", "Правка 例")
    assert run.code == 0 and "Правка 例" in run.out and "✓" in run.out
    patch = project.shell("diff", encoding=None).out
    assert b"new file mode 100644\n" in patch and "-два\r\n+три\r\n".encode() in patch
    git(project, "apply", "--check", "-R", "--exclude=sub/*", given=patch)

    rolled = project.shell("rollback")
    assert (rolled.code, tree(project.folder)) == (0, before), rolled.out + rolled.err
    assert project.shell("clear", "--purge").code == 0
    assert not list(project.home.state.glob("checkpoints/*/*"))


def test_verify_proves_a_fix_in_a_copy(project):
    project.write("test_calc.py", TESTS.partition("\n    def test_sum")[0])
    project.commit_all()
    project.write("test_calc.py", TESTS)
    project.write("calc.py", FIXED)
    run = project.shell("verify", "--base", "HEAD", "--check", CHECK, "--json")
    assert (run.code, run.status["proof"]) == (0, "proven"), run.out + run.err
    assert "test_sum" in run.status["proof_facts"][0]


def test_a_reset_in_a_named_time_zone():
    noon = datetime(2026, 1, 5, 12, tzinfo=UTC)
    assert seconds_to_reset("Your limit resets 3pm (Europe/Berlin)", noon) == 2 * 3600


def test_a_plan_saved_by_notepad_is_ticked_and_committed(project):
    plan = "\ufeff# План\r\n\r\n- [ ] Fix add()\r\n"
    workspaces.write(project.folder, {"docs/PLAN.md": plan})
    commit_as_a_user(project)
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    run = project.shell("run", "--plan", r"docs\plan.md", "--check", CHECK, "--commit", "--json")
    assert (run.code, len(run.status["commits"])) == (0, 1), run.out + run.err
    assert (project.folder / "docs" / "PLAN.md").read_bytes() == plan.replace("[ ]", "[x]").encode()
    assert git(project, "status", "--porcelain") == b""
    assert git(project, "show", "--format=", "--name-only").split() == [b"calc.py", b"docs/PLAN.md"]
    assert b"\r" not in git(project, "show", "HEAD:docs/PLAN.md")
