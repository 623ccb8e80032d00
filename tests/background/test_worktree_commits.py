"""Commits made in a worktree obey the repository's hooks, and hold nothing that works only here."""

from pathlib import Path

import pytest

from tests.background.test_nothing_lost import removal
from tests.background.test_worktrees import checkout, refusal
from tests.support.project import BROKEN, FIXED, KEY
from tests.support.scripted_agent import shell, write
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git

HUSKY_STUB = """\
#!/bin/sh
script="$(dirname "$(dirname "$0")")/$(basename "$0")"
[ -f "$script" ] || exit 0
sh -e "$script" "$@"
"""


def branch_of(project):
    return git(project.folder, "branch", "--list", "--format=%(refname:short)", "goalward/*")


def install_husky(project, **hooks):
    """The hooks are committed. The stubs that git runs are in a folder that ignores itself."""
    project.write(".husky/_/.gitignore", "*\n")
    for name, script in hooks.items():
        project.write(f".husky/{name.replace('_', '-')}", script)
        project.write(f".husky/_/{name.replace('_', '-')}", HUSKY_STUB).chmod(0o755)
    project.commit_all()
    project.git("config", "core.hooksPath", ".husky/_")


@pytest.mark.parametrize("commits", [True, False])
async def test_hooks_in_an_ignored_folder_run_in_the_worktree(project, loop, in_worktree, commits):
    log = project.root / "hooks.log"
    install_husky(project, pre_commit=f"pwd -P >> {log}", pre_merge_commit=f"echo merge >> {log}")
    commit(project.folder, {"early.txt": ""})
    settings = project.read(".git/config")
    done = await in_worktree(commit=commits)
    assert log.read_text().count(done["folder"]) == commits
    commit(project.folder, {"other.txt": ""})
    await loop.do("merge")
    assert log.read_text().count(done["folder"]) == 1 and log.read_text().endswith("merge\n")
    assert project.read(".git/config") == settings


async def test_such_a_hook_can_refuse_a_merge(project, loop, in_worktree):
    install_husky(project, pre_commit="echo no secrets; exit 1")
    await in_worktree()
    assert "no secrets" in await refusal(loop, "merge") and project.read("calc.py") == BROKEN


@pytest.mark.parametrize("how", ["left", "staged", "committed by the agent", "--commit"])
async def test_a_link_to_the_users_packages_is_not_merged(project, loop, in_worktree, how):
    project.write(".gitignore", "vendor/\n")
    project.commit_all()
    project.write("vendor/lib.php", "mine")
    then = {"staged": "git add -A", "committed by the agent": "git add -A && git commit -qm Link"}
    link = shell(f"ln -s {project.folder}/vendor vendor && {then.get(how, 'true')}")
    done = await in_worktree(write("calc.py", FIXED), link, commit=how == "--commit")
    assert "stands in for an ignored folder: vendor." in (await loop.do("merge")).text
    assert "vendor" not in git(project.folder, "ls-files") and project.read("calc.py") == FIXED
    await loop.do("merge")
    assert "vendor" not in git(project.folder, "ls-files")
    assert "Removed the worktree and its branch" in await removal(loop, done["id"])
    assert project.read("vendor/lib.php") == "mine"


async def test_the_users_own_link_passes_through_a_resolved_conflict(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree()
    (project.folder / "data").symlink_to(project.root)
    commit(project.folder, {"calc.py": "def add(a, b):\n    return b + a\n"})
    await refusal(loop, "merge")
    git(done["folder"], "merge", "main", check=False)
    Path(done["folder"], "calc.py").write_text(FIXED)
    assert "link" not in (await loop.do("merge")).text
    assert (project.folder / "data").is_symlink() and project.read("calc.py") == FIXED


async def test_escape_codes_in_an_unfinished_goal_are_committed_as_text(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(text="Fix \x1b[31madd()\nand \x07more")
    await removal(loop, done["id"])
    message = git(project.folder, "log", "-1", "--format=%B", branch_of(project))
    assert message.startswith(r"Fix \x1b[31madd()") and message.replace("\n", "").isprintable()


@pytest.mark.parametrize(("mark", "tag"), [("--skip-worktree", "S"), ("--assume-unchanged", "h")])
async def test_a_merge_respects_the_users_marks(project, loop, in_worktree, mark, tag):
    project.commit_all()
    await in_worktree()
    project.git("update-index", mark, "calc.py")
    project.write("calc.py", f"# hidden\n{BROKEN}")
    before = checkout(project)
    assert "in the way, in calc.py" in await refusal(loop, "merge") and checkout(project) == before
    project.write("calc.py", BROKEN)
    await loop.do("merge")
    assert (project.read("calc.py"), git(project.folder, "ls-files", "-v", "calc.py")) == (
        FIXED,
        f"{tag} calc.py",
    )


async def test_edits_hidden_in_the_worktree_are_neither_overwritten_nor_deleted(project, loop, in_worktree):
    project.write("local.cfg", "shared")
    project.commit_all()
    done = await in_worktree()
    git(done["folder"], "update-index", "--assume-unchanged", "local.cfg")
    Path(done["folder"], "local.cfg").write_text("mine")
    assert "hidden from git, in local.cfg" in await refusal(loop, "merge")
    assert "local.cfg" in await removal(loop, done["id"])
    assert Path(f"{done['folder']}-kept", "local.cfg").read_text() == "mine"


async def test_a_commit_made_in_a_killed_merge_is_kept(project, loop, in_worktree):
    project.commit_all()
    armed = project.root / "armed"
    done = await in_worktree(checks=(f"if rm {armed}; then tail -f /dev/null; fi",))
    armed.touch()
    merge = project.start("merge")
    await eventually(lambda: not armed.exists())
    merge.kill()
    merge.wait()
    commit(Path(done["folder"]), {"mine.txt": "written since"})
    kept = (await loop.do("merge")).text.partition("on the branch ")[2].partition(".")[0]
    assert git(project.folder, "show", f"{kept}:mine.txt") == "written since"
    assert project.read("calc.py") == FIXED


async def test_a_merge_that_an_earlier_release_left_cut_short_is_mended(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(commit=True)
    commit(project.folder, {"other.txt": ""})
    Path(git(done["folder"], "rev-parse", "--absolute-git-dir"), "goalward-trial").write_text(
        branch_of(project)
    )
    git(done["folder"], "checkout", "--detach", "main")
    Path(git(done["folder"], "rev-parse", "--absolute-git-dir"), "index.lock").touch()
    await loop.do("merge")
    assert (project.read("calc.py"), git(done["folder"], "branch", "--show-current")) == (
        FIXED,
        branch_of(project),
    )


async def test_a_key_reaches_neither_the_users_branch_nor_the_kept_one(project, loop, in_worktree):
    project.write("settings.py", "KEY = None\n")
    project.commit_all()
    done = await in_worktree(write("calc.py", FIXED), write("debug.log", KEY), shell("git add -A"))
    assert "Not merged, because it holds an API key: debug.log." in (await loop.do("merge")).text
    Path(done["folder"], "settings.py").write_text(f"KEY = {KEY!r}\n")
    Path(done["folder"], "more.txt").write_text("more")
    assert "an API key was written to settings.py" in await refusal(loop, "merge")
    assert "debug.log, settings.py" in await removal(loop, done["id"])
    assert git(project.folder, "show", f"{branch_of(project)}:more.txt") == "more"
    assert not git(project.folder, "log", "--all", f"-S{KEY}")
