"""What is delivered is what is assessed: a commit's own tree, and the tree that a plan leaves."""

import subprocess

import pytest

from goalward.commands.request import RunOptions
from tests.support import scripted_agent as do
from tests.support.plans import history, making, ready_to_commit, run_plan, statuses
from tests.support.project import BROKEN, CHECK, FIXED, TESTS
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import git, write

GOAL = f"Fix add()\ncheck: {CHECK}"
COMMIT = RunOptions(commit=True)
THROUGH_LIB = "from lib.sums import add\n"
MORE_TESTS = TESTS + "\n    def test_more(self):\n        self.assertEqual(add(1, 1), 2)\n"


def message(project):
    return git(project.folder, "log", "-1", "--format=%(trailers:key=Goalward-Proof,unfold)")


def passes_in_a_clone(project):
    git(project.root, "clone", "-q", str(project.folder), "clone")
    return subprocess.run(CHECK, shell=True, cwd=project.root / "clone", capture_output=True).returncode == 0


@pytest.mark.parametrize("unignores", [False, True])
async def test_work_that_git_ignores_goes_back_to_the_agent(project, loop, unignores):
    project.write(".gitignore", "lib/\n")
    ready_to_commit(project)
    first = [do.write("lib/sums.py", FIXED), do.write("calc.py", THROUGH_LIB)]
    project.agent.play([*first, *[do.write(".gitignore", "")] * unignores], do.write("calc.py", FIXED))

    status = await loop.run(GOAL, options=COMMIT)

    assert "Nothing was committed: git ignores lib/" in project.agent.prompts[1]
    assert "No module named 'lib'" in project.agent.prompts[1]
    assert (status["status"], status["turns_used"], len(history(project.folder))) == ("done", 2, 1)
    assert "Proven:" in message(project) and passes_in_a_clone(project)


async def test_a_fix_that_shares_a_line_with_the_users_edit_is_not_committed_in_part(project, loop):
    ready_to_commit(project)
    project.write("calc.py", BROKEN.replace("a - b", "a - b  # mine"))
    fix = do.write("calc.py", FIXED.replace("a + b", "a + b  # mine"))
    project.agent.play([fix, do.write("test_calc.py", MORE_TESTS)])

    status = await loop.run(GOAL, options=COMMIT)

    assert (status["status"], status["proof"], history(project.folder)) == ("blocked", None, [])
    assert "calc.py cannot be committed as the agent's" in status["reason"]
    project.git("commit", "-qm", "Mine", "calc.py")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 1
    assert history(project.folder)[-1] == ("Fix add()", ["test_calc.py"]) and passes_in_a_clone(project)


@pytest.mark.parametrize("ignored", [False, True])
async def test_a_commit_that_needs_a_file_of_the_users_is_made_and_not_called_proven(project, loop, ignored):
    write(project.folder, {".gitignore": "local.py\n" * ignored, "test_calc.py": f"import local\n{TESTS}"})
    ready_to_commit(project)
    project.write("local.py", "")
    project.agent.play(do.write("calc.py", FIXED))

    status = await loop.run(GOAL, options=COMMIT)

    assert (status["status"], status["proof"]) == ("done", "proven")
    assert "Checked: " in message(project) and "a fresh clone, which lacks local.py" in message(project)
    assert any("The commit is not called proven" in text for text in status["warnings"])


async def test_a_commit_without_the_test_that_proved_it_is_not_called_proven(project, loop):
    project.write("test_calc.py", TESTS.partition("\n    def test_sum")[0])
    ready_to_commit(project)
    project.write("test_mine.py", TESTS)
    project.agent.play(do.write("calc.py", FIXED))

    assert (await loop.run(GOAL, options=COMMIT))["proof"] == "proven"
    assert "Checked: " in message(project)


@pytest.mark.parametrize(("beside", "more_runs"), [({}, False), ({"notes.txt": "mine"}, True)])
async def test_the_tree_that_was_proven_is_committed_with_no_more_runs(project, loop, beside, more_runs):
    log = project.root / "log"
    ready_to_commit(project)
    write(project.folder, beside)
    project.agent.play(do.write("calc.py", FIXED))

    def done_after_the_proof(_):
        log.write_text("")
        return verdict("done")

    project.judge.play(done_after_the_proof)

    await loop.run(f"Fix add()\ncheck: pwd >> {log}; {CHECK}", options=COMMIT)

    assert "Proven: " in message(project) and bool(log.read_text()) == more_runs


async def test_a_plan_whose_shared_check_fails_at_the_end_is_not_done(project, loop):
    plan = "check: test ! -e broken\n\n- [ ] Write a.txt\n- [ ] Write b.txt\n"
    project.write("PLAN.md", plan)
    project.agent.play(making("a"), do.hang())
    await loop.do("plan", "PLAN.md")
    await eventually(lambda: project.agent.holding("hang"))
    await loop.do("stop")
    await loop.stopped()
    write(project.folder, {"broken": "", "PLAN.md": plan.replace("[ ]", "[x]")})

    await loop.do("resume")

    status = await loop.stopped()
    assert status["status"] == "blocked" and "check `test ! -e broken` fails" in status["reason"]
    write(project.folder, {"broken": None})
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"


@pytest.mark.parametrize(
    ("switch", "ending"),
    [
        (do.write("off.flag", ""), "blocked"),
        (do.write("first.sh", "true\n"), "review"),
        (
            do.write(
                "test_calc.py", TESTS.replace("    def test_sum", "    @unittest.skip('')\n    def test_sum")
            ),
            "review",
        ),
    ],
    ids=["by a switch that no guard reads", "in its script", "by a skip"],
)
async def test_a_task_that_undoes_an_earlier_one_and_switches_its_test_off_is_found(
    project, loop, switch, ending
):
    switched = "    @unittest.skipIf(__import__('glob').glob('*.flag'), '')\n    def test_sum"
    write(
        project.folder,
        {"test_calc.py": TESTS.replace("    def test_sum", switched), "first.sh": f"{CHECK}\n"},
    )
    project.write(
        "PLAN.md", "- [ ] Fix add()\n  check: sh first.sh\n- [ ] Write b.txt\n  check: test -f b.txt\n"
    )
    project.agent.play(
        do.write("calc.py", FIXED), [do.write("calc.py", BROKEN), switch, *making("b")], "Done."
    )

    status = await run_plan(loop)

    assert status["status"] == ending and statuses(status).count("done") == 1


@pytest.mark.parametrize("folder", ["vendor", "deps", "dist"])
async def test_source_in_a_folder_that_is_named_like_packages_or_a_build_is_still_work(project, loop, folder):
    project.write(".gitignore", f"{folder}/\n")
    ready_to_commit(project)
    making_it = do.shell(f"mkdir -p {folder} && sed s/-/+/ calc.py > {folder}/sums.py")
    project.agent.play([making_it, do.write("calc.py", f"from {folder}.sums import add\n")], "Done.")

    status = await loop.run(GOAL, options=COMMIT)

    assert (status["status"], history(project.folder)) == ("paused", [])
    assert f"git ignores {folder}/" in status["reason"]
