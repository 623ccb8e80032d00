from goalward.workspace.git.branch import branches, current_branch
from tests.support.workspaces import commit, git, repository


def test_outside_git_there_is_no_branch(tmp_path):
    assert (current_branch(tmp_path), branches(tmp_path)) == (None, frozenset())


def test_unborn_detached_subfolder_and_worktree(tmp_path):
    folder = repository(tmp_path / "work")
    assert (current_branch(folder), branches(folder)) == ("main", frozenset())
    commit(folder, {"sub/a": "0"})
    git(folder, "worktree", "add", "-q", "-b", "fix/вход", tmp_path / "linked")
    git(folder, "pack-refs", "--all")
    git(folder, "checkout", "-q", "--detach")

    assert (current_branch(folder), current_branch(tmp_path / "linked/sub")) == (None, "fix/вход")
    assert branches(tmp_path / "linked/sub") == {"main", "fix/вход"}


def test_a_rebase_or_bisect_stays_on_its_branch(tmp_path):
    folder = repository(tmp_path, {"a": "0"})
    git(folder, "branch", "topic")
    for number in "123":
        commit(folder, {"a": number})
    git(folder, "bisect", "start", "HEAD", "HEAD~3")
    assert (git(folder, "branch", "--show-current"), current_branch(folder)) == ("", "main")

    git(folder, "bisect", "reset", "topic")
    commit(folder, {"a": "conflict"})
    git(folder, "rebase", "main", check=False)
    assert (git(folder, "branch", "--show-current"), current_branch(folder)) == ("", "topic")
