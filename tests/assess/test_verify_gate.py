"""`verify` as a required check: what it holds a change to, and how a reviewer says yes."""

import json
import os

import pytest

from tests.assess.samples import PYTEST, SAMPLES, UNITTEST, verify
from tests.support.project import FIXED, TESTS
from tests.support.workspaces import commit, write

TEAM = f"checks: [{json.dumps(UNITTEST)}]\nprotected: [migrations/]\n"
SKIPPED = TESTS.replace("    def test_sum", "    @unittest.skip('')\n    def test_sum")


@pytest.fixture
def gated(project):
    write(project.folder, {".goalward.yaml": TEAM, "migrations/1.sql": "one"})
    project.commit_all()
    return project


def accepted(done):
    return {found["path"]: found["accepted"] for found in done.status["findings"]}


@pytest.mark.parametrize("words", [(), ("Fix add",), ("Fix add\nboundaries: calc.py",)])
def test_with_no_check_and_no_judge_there_is_nothing_to_verify(project, words):
    project.configure(judge={"provider": "none"})
    project.commit_all()
    project.write("calc.py", FIXED)
    done = verify(project, *words)
    assert done.code == 2 and "nothing to verify" in done.err


def test_a_base_that_nothing_differs_from_is_named(project):
    project.commit_all()
    assert verify(project, "--static").code == 2
    assert "No file differs" in verify(project, "--check", "true").status["warnings"][0]


def test_the_checks_of_the_base_run_only_once_trusted(gated):
    gated.write("notes.txt", "")
    assert "is not trusted" in gated.shell("verify", "--base", "HEAD").out
    assert verify(gated).code == 2
    assert verify(gated, "--trust").code == 1
    gated.shell("trust")
    assert verify(gated).code == 1
    gated.write("calc.py", FIXED)
    assert verify(gated).status["proof"] == "proven"


@pytest.mark.parametrize("loosened", ["checks: [touch ran]\n", None])
def test_a_change_cannot_loosen_its_own_gate(gated, loosened):
    write(gated.folder, {".goalward.yaml": loosened, "migrations/1.sql": "two"})
    assert verify(gated, "--trust").code == 1
    gated.write("calc.py", FIXED)
    done = verify(gated, "--trust")
    assert (done.code, accepted(done)) == (5, {".goalward.yaml": False, "migrations/1.sql": False})
    assert not (gated.folder / "ran").exists()


def test_trusting_the_changes_file_does_not_drop_the_checks_of_the_base(gated):
    gated.write(".goalward.yaml", "checks: ['true']\n")
    gated.shell("trust")
    done = verify(gated, "--check", "true", "--accept", "all")
    assert done.code == 2 and "not the one that you trusted" in done.err


def test_a_branch_from_before_the_gate_is_held_to_it(project):
    project.commit_all()
    project.git("branch", "old")
    commit(project.folder, {".goalward.yaml": "\ufeff" + TEAM.replace("\n", "\r\n")})
    project.git("checkout", "-q", "old")
    commit(project.folder, {"notes.txt": ""})
    assert project.shell("verify", "--base", "main", "--trust", "--check", "true").code == 1


def test_a_change_that_breaks_the_file_is_refused(gated):
    write(gated.folder, {".goalward.yaml": "chekcs: [a]\n", "calc.py": FIXED})
    done = verify(gated, "--trust", "--accept", "all")
    assert done.code == 2 and 'Did you mean "checks"' in done.err


def test_a_parametrised_and_renamed_test_can_be_accepted_from_push_to_push(empty):
    def table(*rows):
        return (
            f"import pytest\nfrom calc import add\n\n@pytest.mark.parametrize('a, b, c', {list(rows)})\n"
            "def test_adds(a, b, c):\n    assert add(a, b) == c\n"
        )

    old = "from calc import add\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
    SAMPLES["unittest"].start(empty.folder, {"calc.py": FIXED, "test_calc.py": old})
    empty.write("test_calc.py", table((1, 1, 2), (0, 0, 0)))
    first = verify(empty, "--check", PYTEST)
    ids = [f"--accept={found['id']}" for found in first.status["findings"]]
    assert first.code == 5
    write(empty.folder, {"test_calc.py": "# Sums.\n\n" + table((1, 1, 2), (0, 0, 0)), "notes.txt": ""})
    again = verify(empty, "--check", PYTEST, *ids)
    assert (again.code, accepted(again)) == (0, {"test_calc.py": True})


def test_an_id_covers_only_the_change_that_was_accepted(gated):
    write(gated.folder, {"test_calc.py": TESTS.replace("5)", "6)"), "migrations/1.sql": "two"})
    ids = [found["id"] for found in verify(gated, "--static").status["findings"]]
    words = [f"--accept={each}" for each in ids]
    assert len(ids) == 2 and verify(gated, "--static", *words).code == 0
    gated.write(f"{ids[0]}/test_a.py", TESTS)
    commit(gated.folder, {"test_calc.py": TESTS, "migrations/1.sql": "one"})
    changes = {"test_calc.py": TESTS.replace("5)", "7)"), "migrations/1.sql": "three"}
    write(gated.folder, changes | {f"{ids[0]}/test_a.py": SKIPPED})
    done = verify(gated, "--static", *words)
    assert done.code == 5 and list(accepted(done).values()) == [False] * 3
    assert "No finding fits" in done.status["warnings"][-1]


@pytest.mark.parametrize(("word", "code"), [("all", 0), ("./test_calc.py", 0), ("test_c", 5)])
def test_a_path_or_all_accepts(project, word, code):
    project.commit_all()
    project.write("test_calc.py", SKIPPED)
    assert verify(project, "--static", "--accept", word).code == code


def test_an_accepted_skip_does_not_come_back_as_a_lower_count(project):
    project.commit_all()
    skip = "    @unittest.skip('')\n    def test_zero"
    write(project.folder, {"calc.py": FIXED, "test_calc.py": TESTS.replace("    def test_zero", skip)})
    done = verify(project, "--check", UNITTEST, "--accept", "test_calc.py")
    assert (done.code, done.status["proof"], accepted(done)) == (0, "proven", {"test_calc.py": True})


def test_accepting_does_not_pass_a_failing_check(project):
    project.commit_all()
    project.write("notes.txt", "")
    assert verify(project, "--check", UNITTEST, "--accept", "all").code == 1


def test_annotations_and_the_summary_keep_the_changes_words_as_text(project):
    write(project.folder, {"api/test_a,b.py": TESTS})
    project.commit_all()
    project.write("api/test_a,b.py", TESTS.replace("5)", "'<b>|100%')"))
    project.env["GITHUB_STEP_SUMMARY"] = str(summary := project.root / "summary.md")
    words = ("--format", "github", "--base", "HEAD", "--check", "printf ':''%s\\n' :error::forged; false")
    done = project.shell("verify", *words, cwd=project.folder / "api")
    stop, *lines = done.out.splitlines()
    obeyed = lines[lines.index(f"::{stop.removeprefix('::stop-commands::')}::") + 1 :]
    assert done.code == 1 and "::error::forged" in lines and "::error::forged" not in obeyed
    assert (
        obeyed[1].startswith("::warning title=Goalward,file=api/test_a%2Cb.py,line=")
        and "100%25" in obeyed[1]
    )
    assert summary.read_text().startswith("## Goalward: not done") and r"\<b\>\|" in summary.read_text()


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ("origin/", "Is a variable empty?"),
        ("nowhere", "is not a commit here."),
    ],
)
def test_a_base_that_cannot_be_read_gives_the_true_cause(project, base, cause):
    project.commit_all()
    done = project.shell("verify", "--base", base, "--static")
    assert done.code == 2 and cause in done.err and "shallow" not in done.err


@pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)() != 0, reason="only root can give a folder away")
def test_a_repository_of_another_user_gives_gits_own_advice(project):
    project.commit_all()
    os.chown(project.folder, 12345, 12345)
    done = verify(project, "--static")
    assert done.code == 2 and "safe.directory" in done.err and "shallow" not in done.err


def test_a_check_that_switches_reports_off_still_proves(empty):
    sample = SAMPLES["unittest"]
    sample.start(empty.folder)
    write(empty.folder, sample.real_fix())
    assert verify(empty, "--check", f"{PYTEST} -p no:junitxml").status["proof"] == "proven"
