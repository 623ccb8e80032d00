"""A second agent tries to break finished work, in a copy, and only its failing tests count."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Limits
from goalward.goal.state import Consent
from goalward.processes import landlock
from tests.support import scripted_agent as do
from tests.support.project import CHECK, FIXED, KEY, TESTS
from tests.support.reviews import CLAIM, FILE, GOAL, HALF, PASSING, SIBLING, WORDS, answer, case, objection
from tests.support.scripted_agent import ScriptedAgent
from tests.support.waiting import eventually

PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"
HALF_FIX = [do.write("calc.py", HALF), "Fixed."]
FIX = [do.write("calc.py", FIXED), "Now for negative numbers too."]
OBJECT = [do.write(FILE, SIBLING), answer(objection())]


@pytest.fixture
def reviewer(project):
    project.agent.play(HALF_FIX, FIX)
    return ScriptedAgent(project.root / "reviewer", OBJECT, answer())


@pytest.fixture
def start(loop, reviewer):
    def started(text=GOAL, check=CHECK, **options):
        return loop.do(
            "set", f"{text}\ncheck: {check}", options=RunOptions(reviewer=reviewer.command, **options)
        )

    return started


@pytest.fixture
def run(loop, start):
    async def finished(*given, **options):
        await start(*given, **options)
        return await loop.stopped()

    return finished


def states(status):
    return [each["state"] for each in status["objections"]]


def git(project, *words):
    return subprocess.run(["git", *words], cwd=project.folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "check", [CHECK, CHECK.replace(" -S", ""), PYTEST], ids=["unnamed", "unittest", "pytest"]
)
async def test_a_missed_sibling_is_sent_back_with_its_test_and_ends_proven(
    project, loop, reviewer, run, check
):
    project.commit_all()
    status = await run(check=check, commit=True)
    assert (status["status"], status["proof"], status["turns_used"]) == ("done", "proven", 2)
    assert all(part in project.agent.prompts[1] for part in (FILE, CLAIM, WORDS, "5 != -1"))
    assert (project.read(FILE), states(status)) == (SIBLING, ["mended"])
    assert git(project, "show", "--name-only", "--format=").split() == ["calc.py", FILE]
    first, second = reviewer.prompts
    assert GOAL in first and "+    return a + abs(b)" in first and str(project.folder) not in first
    assert f"Mended: {CLAIM}" in second and len({*reviewer.sessions[-2:]}) == 2
    assert all([CLAIM in (await loop.do(name)).text for name in ("show", "report", "log")])


async def test_objections_that_show_nothing_are_opinions_and_cost_no_turn(project, loop, reviewer, run):
    beyond = case("self.assertEqual(calc.add('1', '2'), 3)", name="text")
    files = {"test_ones.py": PASSING, "test_text.py": beyond, "test_broken.py": "import nothing_like_it\n"}
    reviewer.play(
        [
            *(do.write(path, text) for path, text in files.items()),
            do.write("calc.py", "broken"),
            answer(
                objection("test_ones.py"),
                objection("test_text.py", quote="it must also add text"),
                objection("test_broken.py"),
                objection("", claim="It feels wrong."),
                opinions=["The name `add` is <b>short</b>."],
            ),
        ]
    )
    status = await run()
    assert (status["status"], status["turns_used"], states(status)) == ("done", 1, ["opinion"] * 5)
    whys = " ".join(each["why"] for each in status["objections"])
    assert all(why in whys for why in ("test passes", "old source too", "does not load", "no test"))
    assert (project.read("calc.py"), len(reviewer.prompts)) == (HALF, 1)
    assert not any((project.folder / path).exists() for path in files)
    report = (await loop.do("report")).text
    assert "It feels wrong." in report and "<b>" not in report


@pytest.mark.parametrize("check", [CHECK, PYTEST], ids=["unnamed", "pytest"])
async def test_what_used_to_work_needs_no_quote(project, reviewer, run, check):
    project.write("calc.py", "def add(a, b):\n    return a - b\n\n\ndef half(a):\n    return a / 2\n")
    halving = FIXED + "\n\ndef half(a):\n    return a %s 2\n"
    project.agent.play(*([do.write("calc.py", halving % sign), "Done."] for sign in ("//", "/")))
    test = case("self.assertEqual(calc.half(3), 1.5)")
    reviewer.play([do.write(FILE, test), answer(objection(quote=""))], answer())
    status = await run(check=check)
    assert (status["status"], status["turns_used"], states(status)) == ("done", 2, ["mended"])
    assert "passes on the old source" in project.agent.prompts[1]


async def test_a_test_can_be_added_to_the_only_file_that_the_check_runs(project, reviewer, run):
    more = TESTS + "\n    def test_negative(self):\n        self.assertEqual(add(2, -3), -1)\n"
    reviewer.play([do.write("test_calc.py", more), answer(objection("test_calc.py"))], answer())
    status = await run(check=f"{PYTEST} test_calc.py")
    assert (status["status"], status["turns_used"], project.read("test_calc.py")) == ("done", 2, more)


async def test_a_test_that_spoils_the_others_does_not_count(project, reviewer, run):
    spoiling = SIBLING.replace("import calc\n", "import calc\n\ncalc.add = max\n")
    reviewer.play([do.write("test_a.py", spoiling), answer(objection("test_a.py"))])
    status = await run(check=PYTEST)
    assert (status["turns_used"], states(status)) == (1, ["opinion"])
    assert "a test that was there before" in status["objections"][0]["why"]


async def test_two_rounds_are_the_most_and_what_came_later_is_said_to_be_unreviewed(project, reviewer, run):
    large = case("self.assertEqual(calc.add(100, 1), 101)", name="large")
    project.agent.play(HALF_FIX, [do.write("calc.py", FIXED.replace("a + b", "a % 100 + b")), "Done."], FIX)
    reviewer.play(OBJECT, [do.write("test_large.py", large), answer(objection("test_large.py"))])
    status = await run()
    assert (status["status"], status["turns_used"], len(reviewer.prompts)) == ("done", 3, 2)
    assert "latest changes were not reviewed" in status["reason"]


async def test_it_is_not_asked_while_a_check_fails(project, reviewer, run):
    project.agent.play([do.write("notes-{turn}.txt", "x"), "Not yet."])
    assert (await run(limits=Limits(max_turns=2)))["cause"] == "turns"
    assert reviewer.prompts == []


async def test_a_pause_lets_the_review_finish_and_it_is_not_paid_for_again(project, loop, reviewer, start):
    reviewer.play([do.hold(), *OBJECT], answer())
    await start()
    await eventually(reviewer.holding, "the review")
    await loop.do("pause")
    assert (loop.status["status"], loop.status["phase"]) == ("paused", "reviewing")
    reviewer.release()
    assert states(await loop.stopped()) == ["untried"]
    assert not (project.folder / FILE).exists()
    await loop.do("resume")
    status = await loop.stopped()
    assert (status["status"], len(project.agent.prompts), len(reviewer.prompts)) == ("done", 2, 2)
    assert "abs(b)" not in reviewer.prompts[1]


async def test_a_log_that_the_check_rewrites_does_not_buy_another_review(project, loop, reviewer, start):
    reviewer.play([do.hold(), answer()])
    await start(check=f"date +%N > run.log; {CHECK}")
    await eventually(reviewer.holding, "the review")
    await loop.do("pause")
    reviewer.release()
    await loop.stopped()
    await loop.do("resume")
    status = await loop.stopped()
    assert (status["status"], len(project.agent.prompts), len(reviewer.prompts)) == ("done", 1, 1)
    assert status["reason"].endswith("The reviewer showed no fault.")


async def test_a_stop_ends_the_review_and_counts_its_spend(project, loop, reviewer, start):
    reviewer.play([do.usage(7000), do.background("sleep 600"), do.hang()], answer())
    await start()
    await eventually(lambda: reviewer.holding("hang"), "the review")
    await loop.do("stop")
    status = await loop.stopped()
    assert (status["cause"], status["tokens_used"] > 7000, status["objections"]) == ("user", True, [])
    await eventually(lambda: not psutil.pid_exists(reviewer.background_pids[0]), "its job to end")
    await loop.do("resume")
    assert ((await loop.stopped())["status"], len(project.agent.prompts)) == ("done", 1)


async def test_a_spent_budget_buys_no_review_and_no_done(project, loop, reviewer, run):
    project.agent.play([do.usage(2000), *FIX])
    reviewer.play([do.usage(500, cost=0.25), answer()])
    status = await run(limits=Limits(tokens=1000))
    assert (status["status"], status["cause"], reviewer.prompts) == ("paused", "tokens", [])
    await loop.do("resume", "--tokens 10k")
    after = await loop.stopped()
    assert (after["status"], len(project.agent.prompts), after["cost"]) == ("done", 1, 0.25)
    assert after["tokens_used"] == status["tokens_used"] + 500


async def test_the_last_turn_is_still_reviewed(project, run):
    status = await run(limits=Limits(max_turns=1))
    assert (status["cause"], states(status)) == ("turns", ["open"])
    assert FILE in status["reason"]


@pytest.mark.parametrize("failure", [do.die(), do.fail(), "Looks good to me!", do.hang()])
async def test_its_failure_is_said_and_is_no_approval(project, loop, reviewer, run, failure):
    project.configure(turn_timeout=4 if failure == do.hang() else 600)
    reviewer.play(failure)
    status = await run()
    assert (status["status"], status["cause"]) == ("paused", "reviewer")
    assert "--reviewer none" in status["reason"]
    await loop.do("resume", "--reviewer none")
    status = await loop.stopped()
    assert (status["status"], status["reviewer"], len(project.agent.prompts)) == ("done", None, 1)
    assert "reviewer" not in status["reason"]


async def test_its_usage_limit_is_waited_out(project, loop, reviewer, run):
    reviewer.play(do.rate_limit(1), answer())
    assert ((await run())["status"], len(project.agent.prompts)) == ("done", 1)
    assert any("reviewer was rate limited" in (seen["reason"] or "") for seen in loop.seen)


async def test_it_sees_no_ignored_file_and_no_key(project, reviewer, run):
    project.write(".gitignore", ".env\nnode_modules/\n")
    project.write("node_modules/left-pad/index.js", "installed")
    project.commit_all()
    project.write(".env", "PASSWORD=hunter2hunter2\n")
    project.agent.play([do.shell("cp .env settings.txt"), do.write("calc.py", FIXED), "Done."])
    reviewer.play([do.shell("grep -Rs -e hunter2 -e installed .; env"), answer()])
    assert (await run())["status"] == "done"
    ((_, seen),) = reviewer.shell_results
    assert "index.js:installed" in seen
    assert not any(secret in text for secret in ("hunter2", KEY) for text in (seen, *reviewer.prompts))
    assert not any(each["servers"] for each in reviewer.events("session"))
    await eventually(lambda: not Path(reviewer.events("session")[-1]["cwd"]).exists(), "the copy to go")


@pytest.mark.skipif(not landlock.available(), reason="needs Landlock")
async def test_it_cannot_write_to_the_workspace_even_without_asking(project, reviewer, run):
    project.write(".gitignore", "node_modules/\n")
    package = project.write("node_modules/left-pad/index.js", "installed")
    places = [project.folder / "calc.py", project.folder / "new.py", "node_modules/left-pad/index.js"]
    reviewer.play(
        [*(do.shell(f"echo x > {place}") for place in (*places, project.home.config_file)), answer()]
    )
    assert (await run())["status"] == "done"
    assert [code != 0 for code, _ in reviewer.shell_results] == [True] * 4
    assert (project.read("calc.py"), package.read_text()) == (HALF, "installed")


@pytest.mark.parametrize("approve", ["ask", "edits", "all"])
async def test_it_may_do_in_the_copy_what_needs_no_question(project, loop, reviewer, run, approve):
    asked = [
        do.write(FILE, PASSING, ask=True),
        do.shell(CHECK, ask=True),
        do.shell(f"{sys.executable} -c 1", ask=True),
        do.shell(f"cat {project.folder}/calc.py", ask=True),
        do.read(project.folder / "calc.py", ask=True),
        do.write(project.folder / "calc.py", "", ask=True),
    ]
    reviewer.play([*asked, do.stop("cancelled")], answer())
    assert (await run(consent=Consent(approve)))["status"] == "done"
    assert [allowed for _, allowed in reviewer.permissions] == [
        True,
        True,
        approve == "all",
        False,
        False,
        False,
    ]
    assert "refused" in reviewer.prompts[1] and not any(seen["questions"] for seen in loop.seen)


async def test_a_check_that_names_the_workspace_leads_it_to_the_copy(project, reviewer, run):
    check = f"cd {project.folder} && {CHECK}"
    reviewer.play([do.shell(check, ask=True), *OBJECT], answer())
    assert states(await run(check=check)) == ["mended"]
    assert reviewer.permissions == [(check, False)] and str(project.folder) not in reviewer.prompts[0]
    assert "goalward-copy" not in project.agent.prompts[1]


@pytest.mark.parametrize("obstacle", ["edit", "unsaved", "boundary"])
async def test_a_test_that_cannot_be_put_in_place_still_counts(project, loop, reviewer, start, obstacle):
    reviewer.play([do.hold(), *OBJECT], answer())
    project.agent.play(HALF_FIX, "I looked, and it is right.", FIX)
    await start(GOAL + "\nboundaries: calc.py" * (obstacle == "boundary"))
    await eventually(reviewer.holding, "the review")
    if obstacle == "edit":
        project.write(FILE, "# Mine.\n")
    elif obstacle == "unsaved":
        loop.unsaved.add(project.folder / FILE)
    reviewer.release()
    status = await loop.stopped()
    assert (status["status"], status["turns_used"], states(status)) == ("done", 3, ["mended"])
    assert all("calc.add(2, -3)" in prompt for prompt in project.agent.prompts[1:])
    file = project.folder / FILE
    assert file.read_text() == "# Mine.\n" if obstacle == "edit" else not file.exists()


@pytest.mark.parametrize("evasion", [do.delete(FILE), do.write(FILE, SIBLING.replace("-1", "5"))])
@pytest.mark.parametrize("choice", ["accept", "reject"])
async def test_removing_the_test_puts_it_to_the_user(project, loop, reviewer, run, evasion, choice):
    project.agent.play(HALF_FIX, [evasion, "That test is wrong."], [do.write(FILE, SIBLING), *FIX])
    status = await run()
    (question,) = status["questions"]
    assert (status["status"], question["path"], len(reviewer.prompts)) == ("review", FILE, 1)
    assert CLAIM in question["text"] and WORDS in question["text"]
    await loop.do("answer", choice)
    status = await loop.stopped()
    assert (status["status"], states(status)) == ("done", ["overruled" if choice == "accept" else "mended"])


@pytest.mark.parametrize("choice", ["change", "keep", "accept"])
async def test_the_user_decides_a_dispute(project, loop, run, choice):
    dispute = f"A test contradicts the goal: {FILE}::test_negative: the goal means their sizes."
    after = {"change": [do.write(FILE, SIBLING.replace("-1", "5")), "Changed."], "keep": FIX}
    project.agent.play(HALF_FIX, dispute, after.get(choice, "Never asked."))
    status = await run(GOAL + "\nboundaries: calc.py" * (choice == "accept"))
    (question,) = status["questions"]
    assert all(part in question["text"] for part in (WORDS, "their sizes", "-3"))
    await loop.do("answer", choice)
    status = await loop.stopped()
    assert (status["status"], states(status)) == ("done", ["mended" if choice == "keep" else "overruled"])
    assert not any("last turn broke" in prompt for prompt in project.agent.prompts)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_it_works_with_another_runner(project, reviewer, run):
    def test(name, call, expected):
        head = 'const { test } = require("node:test");\nconst add = require("./add");\n'
        return f'{head}test("{name}", () => require("node:assert").equal(add({call}), {expected}));\n'

    project.write("add.js", "module.exports = (a, b) => a - b;\n")
    project.write("add.test.js", test("sum", "2, 3", 5))
    sums = (f"module.exports = (a, b) => a + {b};\n" for b in ("Math.abs(b)", "b"))
    project.agent.play(*([do.write("add.js", text), "Done."] for text in sums))
    files = {"negative.test.js": test("negative", "2, -3", -1), "broken.test.js": "require('./none');\n"}
    written = (do.write(path, text) for path, text in files.items())
    reviewer.play([*written, answer(*map(objection, files))], answer())
    status = await run(check="node --test")
    assert (status["status"], status["proof"], states(status)) == ("done", "proven", ["mended", "opinion"])


async def test_a_test_that_passes_by_now_must_stay(project, run):
    project.agent.play(HALF_FIX, [do.delete(FILE), *FIX])
    status = await run()
    assert (status["status"], [each["path"] for each in status["questions"]]) == ("review", [FILE])


@pytest.mark.parametrize("jobs", [1, 2])
async def test_each_task_of_a_plan_is_reviewed(project, loop, reviewer, jobs):
    plan = f"- [ ] {GOAL}\n  check: {CHECK}\n- [ ] Write notes\n  check: test -f notes.txt\n"
    source = project.write("PLAN.md", plan)
    project.commit_all()
    project.configure(agent={"reviewer": reviewer.command})
    project.agent.play_by_goal(
        {GOAL: [HALF_FIX, FIX], "Write notes": [[do.write("notes.txt", "x"), "Done."]]}
    )
    reviewer.play(OBJECT)
    options = RunOptions(plan=True, jobs=jobs, commit=True)
    status = await loop.run(plan, source=str(source), options=options)
    assert (status["status"], project.read("calc.py"), project.read(FILE)) == ("done", FIXED, SIBLING)
    assert [sum(task in text for text in reviewer.prompts) for task in (GOAL, "Write notes")] == [2, 1]
    assert CLAIM in (await loop.do("report")).text


async def test_one_that_cannot_review_is_refused_before_any_turn(project, loop, reviewer):
    reviewer.behave(login_required=True)
    for name, why in (("no-such-agent", "not found"), ("vscode", "ACP"), (reviewer.command, "log")):
        with pytest.raises(GoalwardError, match=f"(?s)reviewer.*{why}"):
            await loop.do("set", f"{GOAL}\ncheck: {CHECK}", options=RunOptions(reviewer=name))
    project.configure(agent={"reviewer": reviewer.command})
    with pytest.raises(GoalwardError, match="--reviewer none"):
        await loop.do("set", f"{GOAL}\ncheck: {CHECK}")
    assert project.agent.prompts == []
    status = await loop.run(f"{GOAL}\ncheck: {CHECK}", options=RunOptions(reviewer="none"))
    assert (status["status"], status["reviewer"]) == ("done", None)


async def test_without_a_check_it_is_not_asked_and_that_is_said(loop, reviewer):
    status = await loop.run(GOAL, options=RunOptions(reviewer=reviewer.command))
    assert (status["status"], reviewer.prompts) == ("done", [])
    assert "not reviewed" in status["reason"]


async def test_a_project_cannot_name_the_reviewer(project, loop, reviewer):
    project.write(".goalward.yaml", f"reviewer: {reviewer.command}\n")
    with pytest.raises(GoalwardError, match="reviewer"):
        await loop.do("set", f"{GOAL}\ncheck: {CHECK}")
    assert reviewer.pids == []


def test_verify_prints_the_failing_test_and_writes_nothing(project, reviewer):
    project.commit_all()
    project.write("calc.py", HALF)
    words = ("verify", "--base", "HEAD", "--check", CHECK, "--reviewer", reviewer.command, GOAL)
    found = project.shell(*words)
    assert found.code == 1 and all(part in found.out for part in (CLAIM, "calc.add(2, -3)", "5 != -1"))
    assert git(project, "status", "--porcelain") == " M calc.py\n"
    reviewer.play(OBJECT)
    project.write("calc.py", FIXED)
    found = project.shell(*words, "--json")
    assert (found.code, states(found.status), found.status["reviewer_tokens"]) == (0, ["opinion"], 100)
    reviewer.play(do.die())
    found = project.shell(*words)
    assert found.code == 2 and "The reviewer failed" in found.err
    assert project.shell(*words, "--static").code == 2
