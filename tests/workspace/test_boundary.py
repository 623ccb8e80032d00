import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import FileChange
from goalward.workspace.paths.boundary import Boundary, check_boundary, matching_files, relative_path
from tests.support.workspaces import Run, write


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, {"work/src/a.py": "", "work/src/keys/k": "", "work/docs/a.md": "", "outside/x": ""})
    return tmp_path / "work"


@pytest.mark.parametrize(
    ("patterns", "inside", "outside"),
    [
        (
            ["src"],
            ["src", "src/new/x", "./src//a.py", "docs/../src/a"],
            ["src2/a", "x/src/a", "src/../x", "a\0"],
        ),
        (["./src/"], ["src/a"], ["../outside/x", "/etc/hosts", "src/../../work2/src/a"]),
        (["!src/keys", "src"], ["src/keys2"], ["src/keys", "src/keys/k", "src/x/../keys/k"]),
        (["!src"], ["docs/a"], ["src/a", "../outside/x"]),
        (["."], ["a", "b/c"], ["../a"]),
        (["*.md"], ["a.md", ".hidden.md"], ["docs/a.md", "a.mdx"]),
        (["**/*.md"], ["a.md", "x/y/a.md", "two\nlines.md"], ["a.py"]),
        (["src/**"], ["src/a", "src/b/c"], ["docs/a"]),
        (["src/*/tests"], ["src/a/tests/t.py"], ["src/a/b/tests/t.py"]),
        (["src/*.{ts,tsx}"], ["src/a.ts", "src/a.tsx"], ["src/a.js"]),
        (["app/[id]"], ["app/[id]/page.tsx"], ["app/x/page.tsx"]),
        (["мои файлы", "caf\u00e9"], ["мои файлы/а", "cafe\u0301/a"], ["мои/а"]),
        ([], ["a", "../outside/x"], []),
    ],
)
def test_what_a_boundary_permits(folder, patterns, inside, outside):
    boundary = Boundary(folder, patterns)

    assert [path for path in inside + outside if boundary.permits(path)] == inside


def test_links_are_resolved_in_paths_patterns_and_the_folder(folder, tmp_path):
    (folder / "src/out").symlink_to("../../outside")
    (folder / "src/side").symlink_to("../docs")
    (folder / "code").symlink_to("src")
    (tmp_path / "alias").symlink_to(folder)
    boundary = Boundary(tmp_path / "alias", ["code"])

    assert all(map(boundary.permits, ["src/a.py", "code/a.py", f"{folder}/src/a", f"{tmp_path}/alias/src/a"]))
    assert not any(map(boundary.permits, ["src/out/x", "src/side/a.md", "src/side/../x"]))
    assert [relative_path(folder, path) for path in ("code/a.py", "src/out/x", ".")] == ["src/a.py", None, ""]


def test_an_allowed_path_is_let_through_exactly(folder):
    boundary = Boundary(folder, ["src"], allowed=["docs/*.md"])
    files = [FileChange("docs/*.md", "added"), FileChange("docs/a.md", "modified")]

    assert boundary.violations(files) == ("docs/a.md",)
    assert boundary.permits(str(folder / "docs/*.md"))


def test_escapes_by_rename_and_link_show_in_the_diff(folder, tmp_path):
    (folder / "src/side").symlink_to("../docs")
    run = Run(folder, tmp_path / "state")
    with run.attempt():
        (folder / "src/a.py").rename(folder / "moved.py")
        (folder / "docs/a.md").rename(folder / "src/a.md")
        write(folder, {"src/side/through": "1", "src/../up": "1"})
        (folder / "src/out").symlink_to(tmp_path / "outside")
        (folder / "src/fine").symlink_to("a.md")
        (folder / "lib").symlink_to(".")

    assert "lib" in Boundary(folder, ["src", "lib"]).violations(run.last.files)
    expected = ("docs/a.md", "docs/through", "lib", "moved.py", "src/out", "up")
    assert Boundary(folder, ["src"]).violations(run.last.files) == expected


@pytest.mark.parametrize(
    "pattern", ["..", "../outside/*", "/etc", "/*", "~", "out/x", "!out", "*/../../x", "{src,..}"]
)
def test_a_boundary_outside_the_workspace_is_refused(folder, pattern):
    (folder / "out").symlink_to("../outside")
    check_boundary(folder, ["src", str(folder / "docs"), "not/yet/*"])

    with pytest.raises(GoalwardError, match="outside the workspace"):
        check_boundary(folder, ["src", pattern])


def test_matching_files(folder):
    write(folder, {"src/node_modules/x.py": "", "top.py": ""})

    assert matching_files(folder, "!src", 5) == (["src/a.py", "src/keys/k"], False)
    assert matching_files(folder, "**/*.py", 5) == (["src/a.py", "top.py"], False)
    assert matching_files(folder, "*/keys", 5) == (["src/keys/k"], False)
    assert matching_files(folder, "top.py", 5) == (["top.py"], False)
    assert matching_files(folder, "src", 1) == (["src/a.py"], True)
    for nothing in ("missing", "top.py/x", "../outside", "*.rs", "a\0"):
        assert matching_files(folder, nothing, 5) == ([], False)
