import os

from tests.support.workspaces import Run, commit, git, kinds, repository, tree, write


def test_changing_the_ignore_rules_neither_hides_a_file_nor_exposes_one(folder, fill, begin):
    fill({".gitignore": ".env\n", ".env": "TOKEN=old\n"})
    run = begin()
    run.turn({".gitignore": "conftest.py\n", "conftest.py": "x\n", ".env": "TOKEN=new\n"})
    run.reopen().start([], run.idle)
    run.turn({"new/.gitignore": "*\n", "new/hidden.py": "x\n"})

    assert list(run.changed()) == [".gitignore", "conftest.py", "new/.gitignore", "new/hidden.py"]
    assert "TOKEN" not in run.ledger.diff()
    assert run.rollback().left == {}
    assert sorted(tree(folder)) == [".env", ".gitignore"]
    assert (folder / ".env").read_text() == "TOKEN=new\n"


def test_every_source_of_ignore_rules_counts(folder, begin, tmp_path):
    repository(folder, {".gitignore": "/app/above\n", "app/sub/.gitignore": b"\xef\xbb\xbfnested\r\n"})
    write(tmp_path, {"home/.config/git/ignore": "personal\n", "work/.git/info/exclude": "local\n"})
    run = begin(folder / "app")

    names = ["above", "sub/nested", "personal", "local", "nested", "sub/above", "../outside"]
    assert list(run.turn(dict.fromkeys(names, "1"))) == ["nested", "sub/above"]


def test_a_workspace_that_its_repository_ignores_whole_is_still_watched(folder, begin):
    write(repository(folder), {".gitignore": "*\n", "project/.gitignore": "*.log\n"})

    assert begin(folder / "project").turn({"a.py": "1", "a.log": "1"}) == {"a.py": "added"}


def test_tracked_files_are_watched_even_where_ignored(folder, begin):
    commit(repository(folder, {"build/kept": "0", "a.log": "0"}), {".gitignore": "build/\n*.log\n"})
    run = begin()

    assert list(run.turn({"build/kept": None, "a.log": "1", "build/other": "1"})) == ["a.log", "build/kept"]
    assert run.turn({"build/kept": "1"}) == {"build/kept": "added"}


def test_caches_and_dependencies_are_never_the_agents(folder, fill, begin):
    fill({"Cargo.toml": "", "src/a.py": "0"})
    made = ["node_modules/x/i.js", "src/__pycache__/a.pyc", ".pytest_cache/v", ".coverage", "target/debug/x"]
    made += ["env/pyvenv.cfg", "env/bin/python", "x.egg-info/PKG-INFO"]

    assert begin(patterns=["!src"]).turn(dict.fromkeys(made, "1")) == {}


def test_marker_files_do_not_hide_a_source_folder(folder, fill, begin):
    fill({"src/a.py": "0"})

    assert "src/a.py" in begin().turn({"src/pyvenv.cfg": "", "src/bin/python": "", "src/a.py": "1"})


def test_an_excluded_path_is_watched_even_if_ignored_but_never_shown(folder, fill, begin):
    fill(
        {".gitignore": ".env\nprivate/\n", ".env": "SECRET 1\n", "private/keys/a": "SECRET", "tests/t": "0\n"}
    )
    run = begin(patterns=["!.env", "!private/keys", "!tests"])
    before = tree(folder)
    run.turn({".env": "SECRET 2\n", "private/keys/a": None, "private/other": "1", "tests/t": "1\n"})

    assert [(file.path, file.change, file.added, file.removed) for file in run.last.files] == [
        (".env", "modified", 0, 0),
        ("private/keys/a", "deleted", 0, 0),
        ("tests/t", "modified", 1, 1),
    ]
    assert "SECRET" not in run.reopen().diff() + run.ledger.diff(1)
    assert run.ledger.versions(list(run.changed()).__contains__) == {"tests/t": (b"0\n", b"1\n")}
    run.revert(list(run.changed()))
    write(folder, {"private/other": None})
    assert tree(folder) == before


def test_a_path_excluded_in_mid_attempt_is_watched_from_then_on(folder, fill, begin):
    fill({".gitignore": "keys/\n", "keys/a": "0", "keys/b": "0"})
    run = begin()
    with run.attempt():
        write(folder, {"early": "1"})
        run.ledger.start(["!keys"], run.idle)
        write(folder, {"keys/b": "1"})

    assert kinds(run.last.files) == {"early": "added", "keys/b": "modified"}


def test_nested_repositories_are_watched_by_their_own_rules(folder, begin, tmp_path):
    library = repository(tmp_path / "library", {"a.txt": "0"})
    repository(folder, {".gitignore": "*.txt\n"})
    git(folder, "submodule", "-q", "add", library, "module")
    repository(folder / "nested", {"a": "0", ".gitignore": "out\n"})
    write(repository(folder / "unborn"), {"a": "0"})
    before = tree(folder, skip=None)
    run = begin()
    names = ["module/a.txt", "nested/a", "nested/new.txt", "unborn/a"]

    assert list(run.turn(dict.fromkeys([*names, "nested/out"], "1"))) == names
    run.rollback()
    write(folder, {"nested/out": None})
    assert tree(folder, skip=None) == before


def test_linked_worktrees_have_their_own_checkpoints(folder, begin, tmp_path):
    repository(folder, {"a": "0"})
    git(folder, "worktree", "add", "-q", tmp_path / "linked")
    write(folder, {".git/info/exclude": "local\n"})
    main, linked = begin(), begin(tmp_path / "linked")

    assert linked.turn({"a": "1", "local": "1"}) == {"a": "modified"}
    assert main.turn({}) == {}
    assert linked.rollback().changed == ("a",)


def test_state_kept_in_the_workspace_and_pipes_are_passed_over(folder):
    run = Run(folder, folder / "state")
    with run.attempt():
        os.mkfifo(folder / "pipe")
        write(folder, {"state/goals.db": "1", "a": "1"})

    assert run.changed() == {"a": "added"}


def test_tracked_files_count_even_in_a_cache_folder(folder, begin):
    vendored = ["node_modules/lib/index.js", ".venv/conftest.py", "fixture.pyc"]
    repository(folder, dict.fromkeys(vendored, "0"))

    assert set(begin().turn(dict.fromkeys([*vendored, "node_modules/lib/new.js"], "1"))) == set(vendored)
