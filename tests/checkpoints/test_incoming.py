import pytest

from tests.support.workspaces import commit, git, kinds, repository, write

TEXT = "".join(f"{number}\n" for number in range(1, 10))
EARLIER = "2020-01-01T00:00:00Z"
THEIRS = TEXT.replace("9", "theirs")


@pytest.fixture
def origin(tmp_path, folder):
    origin = repository(tmp_path / "origin")
    commit(origin, {"shared": TEXT, "pulled": "0\n", "dropped": "0\n"}, EARLIER)
    git(tmp_path, "clone", "-q", origin, folder)
    commit(origin, {"shared": THEIRS, "pulled": "1\n", "dropped": None, "fresh/file": "1\n"}, EARLIER)
    return origin


@pytest.mark.parametrize("packed", [False, True])
def test_a_pull_is_not_the_agents_and_is_not_rolled_back(folder, origin, begin, packed):
    if packed:
        git(folder, "pack-refs", "--all")
    run = begin()
    with run.attempt():
        git(folder, "pull", "-q")
        write(folder, {"pulled": "1\nagent\n"})

    assert run.changed_lines() == ["+agent"]
    assert run.rollback().changed == ("pulled",)
    assert git(folder, "status", "--porcelain") == ""


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("same_attempt", [True, False])
def test_the_agents_own_commit_stays_its_own_through_a_pull(folder, origin, begin, how, same_attempt):
    run = begin()
    run.begin()
    commit(folder, {"shared": TEXT.replace("1", "agent"), "own": "own\n"})
    if not same_attempt:
        run.end()
        run.begin()
    git(folder, "pull", "-q", how, origin.as_uri(), "main")
    run.end()

    assert run.changed_lines() == ["+own", "-1", "+agent"]


def test_a_pull_around_the_users_uncommitted_work_blames_nothing(folder, origin, begin):
    write(folder, {"shared": TEXT.replace("1", "mine")})
    run = begin()
    with run.attempt():
        git(folder, "pull", "-q", "--rebase", "--autostash")

    assert run.changed() == {}


def test_uncommitted_work_that_the_agent_discards_on_the_way_comes_back(folder, origin, begin):
    write(folder, {"shared": TEXT.replace("1", "mine")})
    run = begin()
    with run.attempt():
        git(folder, "fetch", "-q")
        git(folder, "reset", "-q", "--hard", "origin/main")

    assert run.rollback().changed == ("shared",)
    assert (folder / "shared").read_text() == THEIRS.replace("1", "mine")


def test_an_unfinished_merge_leaves_only_the_conflict_to_the_agent(folder, origin, begin):
    commit(folder, {"pulled": "local\n"})
    run = begin()
    with run.attempt():
        git(folder, "pull", "-q", "--no-rebase", check=False)
    assert run.changed() == {"pulled": "modified"}
    with run.attempt():
        commit(folder, {"pulled": "settled\n"})

    assert run.changed_lines() == ["-local", "+settled"]


def test_work_stays_the_agents_when_pushed_and_pulled_back(folder, origin, begin):
    git(folder, "pull", "-q")
    run = begin()
    with run.attempt():
        commit(folder, {"own": "1"})
        git(origin, "pull", "-q", folder, "main")
        commit(origin, {"later": "1"})
        git(folder, "pull", "-q")

    assert run.changed() == {"own": "added"}


def test_merging_its_own_side_branch_or_resetting_is_the_agents_work(folder, begin):
    commit(repository(folder, {"a": "0"}), {"a": "1"})
    run = begin()
    with run.attempt():
        git(folder, "checkout", "-q", "-b", "side")
        commit(folder, {"own": "1"})
        git(folder, "checkout", "-q", "main")
    with run.attempt():
        git(folder, "merge", "-q", "side")
    assert run.changed() == {"own": "added"}
    with run.attempt():
        git(folder, "reset", "-q", "--hard", "HEAD~2")

    assert run.changed() == {"a": "modified"}


def test_commits_on_a_new_branch_are_the_agents(folder, begin):
    repository(folder, {"a": "0"})
    run = begin()
    with run.attempt():
        git(folder, "checkout", "-q", "-b", "one")
        commit(folder, {"a": "1"})
        git(folder, "checkout", "-q", "-b", "two")

    assert run.changed() == {"a": "modified"}


def test_a_branch_switch_neither_blames_nor_hides_anything(folder, begin):
    repository(folder, {"differs": "main\n", "dirty": "0\n", "early": "0\n"})
    git(folder, "checkout", "-q", "-b", "other")
    commit(folder, {"differs": "other\n", "only/there": "1\n"})
    git(folder, "checkout", "-q", "main")
    run = begin()
    with run.attempt():
        commit(folder, {"early": "1\n"})
    with run.attempt():
        commit(folder, {"committed": "1\n"})
        write(folder, {"dirty": "1\n"})
        git(folder, "checkout", "-q", "other")

    assert run.changed() == {"dirty": "modified"}
    assert run.authors()["differs"] == "pulled"
    git(folder, "checkout", "-q", "main")
    assert run.turn({}) == {}
    assert list(run.changed()) == ["committed", "dirty", "early"]
    assert run.rollback().changed == ("committed", "dirty", "early")


@pytest.mark.parametrize("attributes", ["* text eol=crlf", "* filter=shout"])
def test_a_pull_is_recognised_when_checkout_converts_files(folder, origin, begin, attributes):
    git(folder, "config", "filter.shout.smudge", "tr 0-9 A-J")
    git(folder, "config", "filter.shout.clean", "tr A-J 0-9")
    write(folder, {".git/info/attributes": attributes, "shared": None, "pulled": None, "dropped": None})
    git(folder, "checkout", "-q", ".")
    run = begin()
    with run.attempt():
        git(folder, "pull", "-q")
        write(folder, {"own": "1"})

    assert (folder / "pulled").read_bytes() != b"1\n"
    assert run.changed() == {"own": "added"}


def test_a_pull_is_recognised_from_a_subfolder_and_on_an_unborn_branch(folder, origin, begin, tmp_path):
    git(folder, "pull", "-q")
    commit(origin, {"fresh/file": "2\n", "pulled": "2\n"}, EARLIER)
    empty = repository(tmp_path / "empty")
    for workspace in (folder / "fresh", empty):
        run = begin(workspace)
        with run.attempt():
            git(workspace, "pull", "-q", origin, "main")
            write(workspace, {"own": "1"})
        assert run.changed() == {"own": "added"}


def test_checking_out_and_updating_a_submodule_is_not_the_agents(folder, origin, begin, tmp_path):
    outer = repository(tmp_path / "outer", {"a": "0"})
    git(outer, "submodule", "-q", "add", origin, "lib")
    commit(outer)
    git(tmp_path, "clone", "-q", outer, "clone")
    run = begin(tmp_path / "clone")
    with run.attempt():
        git(run.folder, "submodule", "-q", "update", "--init")
    commit(origin, {"pulled": "2\n"})
    with run.attempt():
        git(run.folder, "submodule", "-q", "update", "--remote")
        write(run.folder, {"lib/own": "1"})

    assert (run.folder / "lib/pulled").read_text() == "2\n"
    assert run.changed() == {"lib/own": "added"}


def test_without_a_reflog_older_commits_count_as_pulled(folder, begin, tmp_path):
    origin = repository(tmp_path / "origin")
    old = "tree {}\nauthor T <t@example.invalid> 1 +0000\ncommitter T <t@example.invalid> 1 +0000\n\nOld\n"
    commit(origin, {"pulled": "1"})
    write(tmp_path, {"commit": old.format(git(origin, "write-tree"))})
    git(origin, "branch", "old", git(origin, "hash-object", "-w", "-t", "commit", tmp_path / "commit"))
    git(repository(folder), "config", "core.logAllRefUpdates", "false")
    run = begin()
    with run.attempt():
        git(folder, "fetch", "-q", origin, "old")
        git(folder, "reset", "-q", "--hard", "FETCH_HEAD")
        commit(folder, {"own": "1"})

    assert not (folder / ".git/logs/HEAD").exists()
    assert run.changed() == {"own": "added"}


@pytest.mark.parametrize("way", ["merge", "merge later", "backdated", "pushed", "clone", "switch", "stay"])
def test_a_commit_made_somewhere_else_and_brought_in_is_not_taken_for_pulled(
    folder, origin, begin, tmp_path, way
):
    run, side = begin(), tmp_path / "side"
    run.begin()
    if way == "clone":
        git(tmp_path, "clone", "-q", folder, side)
    else:
        side = folder / "inner" if way == "stay" else side
        git(folder, "worktree", "add", "-q", "-b", "side", side)
    commit(side, {"pulled": "agent\n"}, EARLIER if way == "backdated" else None)
    if way == "pushed":
        git(side, "push", "-q", "origin", "side")
    if way not in ("clone", "stay"):
        git(folder, "worktree", "remove", side)
    if way == "merge later":
        run.end()
        run.begin()
    if way == "clone":
        git(folder, "pull", "-q", side, "main")
    elif way == "switch":
        git(folder, "switch", "-q", "side")
    elif way != "stay":
        git(folder, "merge", "-q", "side")
        git(folder, "branch", "-q", "-D", "side")
    run.end()

    assert "+agent" in run.changed_lines()


@pytest.mark.parametrize(
    "mine", [TEXT.replace("1", "mine"), TEXT.replace("9", "mine")], ids=["apart", "clash"]
)
@pytest.mark.parametrize("how", [("checkout", "--", "."), ("reset", "--hard", "origin/main"), ("stash",)])
def test_uncommitted_work_that_goes_before_a_pull_is_named_and_restored(folder, origin, begin, mine, how):
    write(folder, {"shared": mine, "dropped": "mine\n"})
    run = begin()
    with run.attempt():
        git(folder, "fetch", "-q")
        git(folder, *how)
        git(folder, "pull", "-q")

    assert kinds(run.last.files) == {"dropped": "deleted", "shared": "modified"}
    run.rollback()
    assert all("mine" in (folder / name).read_text() for name in ("shared", "dropped"))
    assert (folder / "pulled").read_text() == "1\n"


def test_discarded_lines_come_back_although_a_pull_has_changed_them(folder, begin, tmp_path):
    upstream = repository(tmp_path / "upstream", {"a": "1\n2\n3\n4\n5\n"})
    git(tmp_path, "clone", "-q", upstream, folder)
    write(folder, {"a": "mine\n2\n3\n4\n5\n"})
    run = begin()
    commit(upstream, {"a": "theirs\n2\n3\n4\ntheirs\n"})
    with run.attempt():
        git(folder, "checkout", "--", ".")
    with run.attempt():
        git(folder, "pull", "-q")
    run.rollback()

    assert (folder / "a").read_text() == "mine\n2\n3\n4\ntheirs\n"


def test_a_remote_that_the_agent_added_does_not_make_its_commits_pulled(folder, begin, tmp_path):
    repository(folder, {"a": "1\n"})
    run = begin()
    with run.attempt():
        git(tmp_path, "clone", "-q", folder, "copy")
        commit(tmp_path / "copy", {"a": "2\n"})
        git(folder, "remote", "add", "copy", tmp_path / "copy")
        git(folder, "pull", "-q", "copy", "main")

    assert run.changed() == {"a": "modified"}
