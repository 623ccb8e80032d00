"""What is read from a reviewer's answer, what may leave its copy, and what goes into it."""

import json

import pytest

from goalward.assess.copy.bench import Original
from goalward.assess.git_subject import GitSubject
from goalward.assess.review import review
from goalward.assess.review.collecting import MOST_TESTS, collected
from goalward.assess.review.reply import FORM, Point, Reply, read_reply
from goalward.assess.stages import reading_of
from goalward.goal.spec import GoalSpec
from goalward.judge.answers import Unreadable
from tests.support.project import CHECK, TESTS, Project
from tests.support.reviews import GOAL, SIBLING, WORDS, answer, objection

SPEC = GoalSpec(GOAL, checks=(CHECK,))


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("review"))
    project.write("tests/run.sh", "true\n")
    project.commit_all()
    return GitSubject(project.folder, "HEAD")


@pytest.fixture
def collect(tmp_path, subject):
    def one(path, text=None, quote=WORDS):
        if text is not None:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        (found,) = collected(Reply((Point("So.", path, quote),)), tmp_path.resolve(), subject, SPEC)
        return found

    return one


@pytest.mark.parametrize(
    "text",
    [
        "Fine.",
        '{"objections": "none"}',
        '{"objections": [{"test": "a"}]}',
        FORM,
        '{"objections": [{"claim": "a"',
    ],
)
def test_an_unclear_answer_is_no_approval(text):
    with pytest.raises(Unreadable):
        read_reply(text)


def test_the_last_object_is_the_answer():
    last = json.dumps({"objections": ["Bare.", objection()]})
    text = f'The diff has {{"objections": []}}.\n```json\n{last}\n```'
    assert [point.test for point in read_reply(text).objections] == ["", "test_negative.py"]
    assert read_reply(answer(opinions=["Long.", {"claim": "Slow."}, 3])).opinions == ("Long.", "Slow.")


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("calc.py", "x = 1\n", "not a test file"),
        ("tests/conftest.py", SIBLING, "not a test file"),
        ("tests/__init__.py", SIBLING, "not a test file"),
        ("tests/pytest.ini", "[pytest]\n", "not a test file"),
        ("tests/run.sh", "exit 0\ntrue\n", "not a test file"),
        (".github/workflows/test.yml", "on: push\n", "not a test file"),
        (".git/hooks/test_a.py", SIBLING, "not a test file"),
        ("node_modules/a/a.test.js", "a\n", "not a test file"),
        ("../test_outside.py", None, "not in the project"),
        ("test_missing.py", None, "left no file"),
        ("test_nul\0.py", None, "cannot be read"),
        ("test_binary.py", b"\xff", "cannot be read"),
        ("test_long.py", SIBLING * 100, "characters"),
        ("test_calc.py", TESTS, "adds no test"),
        ("test_calc.py", TESTS.replace("5)", "6)"), "changes lines"),
        (
            "test_calc.py",
            TESTS.replace("    def test_sum", "    @unittest.skip('')\n    def test_sum"),
            "weaken",
        ),
        ("test_calc.py", TESTS.replace("sum(self):\n", "sum(self):\n        return\n"), "weaken"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_an_added_test_leaves_the_copy(collect, path, text, why):
    found = collect(path, text)
    assert (found.state, found.content) == ("opinion", "")
    assert why in found.why


def test_a_link_does_not_leave_the_copy(collect, tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    (tmp_path / "test_link.py").symlink_to(tmp_path / "secret")
    assert collect("test_link.py").content == ""


def test_a_test_may_be_named_as_runners_name_it(collect, tmp_path):
    assert collect("tests/test_a.py", SIBLING).added.strip() == SIBLING.strip()
    for name in (f"{tmp_path}/tests/test_a.py", "./tests/test_a.py::NegativeTest::test_negative"):
        assert collect(name).path == "tests/test_a.py"
    assert collect("spec/add_spec.rb", "it\n").state == "untried"


@pytest.mark.parametrize(
    ("quote", "holds"),
    [("Work for ANY two  whole numbers.", True), ("add", False), ("any two numbers", False)],
)
def test_a_quote_must_be_the_goals_words(collect, quote, holds):
    assert bool(collect("test_a.py", SIBLING, quote).quote) == holds


def test_only_so_many_tests_are_run(tmp_path, subject):
    names = [f"test_{number}.py" for number in range(MOST_TESTS + 1)]
    for name in names:
        (tmp_path / name).write_text(SIBLING)
    reply = Reply(tuple(Point("So.", name, WORDS) for name in (*names, names[0])))
    found = collected(reply, tmp_path.resolve(), subject, SPEC)
    assert [each.state for each in found] == ["untried"] * MOST_TESTS + ["opinion"]


async def test_ignored_files_around_the_workspace_stay_out_of_the_copy(tmp_path):
    project = Project(tmp_path)
    for name in ("app/main.py", "lib/shared.py", "node_modules/a/index.js"):
        project.write(name, "x = 1\n")
    project.write(".gitignore", ".env\nnode_modules/\n")
    project.commit_all()
    for name in (".env", "lib/.env", "app/.env"):
        project.write(name, "hunter2")
    folder, seen = project.folder / "app", {}
    reading = reading_of(GitSubject(folder, "HEAD"))

    async def reviewer(loan, _):
        wanted = ("lib/shared.py", "node_modules/a/index.js", ".env", "lib/.env", "app/.env")
        seen.update({name: (loan.folder.parent / name).exists() for name in wanted})
        return Reply()

    original = Original(folder, lambda place: reading(lambda subject: subject.export(place)), 60)
    await review(reviewer, original, reading, SPEC, "")
    assert list(seen.values()) == [True, True, False, False, False]
