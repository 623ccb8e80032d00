"""A goal that is a number, from the start's figure to the best tree."""

import shlex
import sys

import pytest

from goalward.commands.request import RunOptions
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, ready_to_commit, run_plan, statuses
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually, until

PYTHON = f"{shlex.quote(sys.executable)} -B -S"
GOAL = "Lower the score\nmeasure: cat score.txt\ntarget: <= 50"


def score(value):
    return do.write("score.txt", f"{value}\n")


@pytest.fixture(autouse=True)
def scored(project):
    project.write("score.txt", "100\n")
    project.write("calc.py", FIXED)
    project.configure(judge={"provider": "none"})


def trend(status):
    return [(point["value"], point["undone"]) for point in status["measure"]["trend"]]


async def test_a_worse_turn_is_undone_and_a_met_target_is_proven(project, loop):
    project.agent.play(
        score(80), [score(90), do.write("slow.py", "x = 1\n")], do.shell("cat score.txt"), score(50)
    )
    status = await loop.run(GOAL)

    assert (status["status"], status["proof"]) == ("done", "proven")
    assert trend(status) == [(80, False), (90, True), (80, False), (50, False)]
    assert "100 → 80 → (90) → 80 → 50" in (await loop.do("show")).text
    assert not (project.folder / "slow.py").exists()
    first, second, third, _ = project.agent.prompts
    assert "cat score.txt" in first and "100" in first and "at most 50" in first
    assert "The measure is 80" in second
    assert "from 80 to 90" in third and "slow.py" in third

    await loop.do("rollback", "2 --yes")
    assert (project.read("score.txt"), project.read("slow.py")) == ("90\n", "x = 1\n")


async def test_the_judges_word_does_not_meet_a_target(project, loop):
    project.configure()
    project.agent.play(score(60), [score(55), "I cannot get it lower."])
    status = await loop.run(f"{GOAL}\n--max-turns 2")
    assert (status["status"], status["cause"], status["measure"]["best"]) == ("paused", "turns", 55)
    [question] = project.judge.requests  # none while the agent was plainly at work
    assert "The measure is 55, from 100 at the start" in question.text


@pytest.mark.parametrize(
    "harm", [do.write("calc.py", BROKEN), score("nan"), score("5 ms"), do.delete("score.txt")]
)
async def test_a_turn_that_breaks_a_check_or_the_measure_is_undone(project, loop, harm):
    project.agent.play(score(80), [score(10), harm])
    status = await loop.run(f"{GOAL}\ncheck: {CHECK}\n--max-turns 2")
    assert (status["cause"], status["failures"], status["measure"]["best_turn"]) == ("turns", 0, 1)
    assert (project.read("score.txt"), project.read("calc.py")) == ("80\n", FIXED)
    assert "best tree, that of turn 1 (80)" in (await loop.do("report")).text.partition("## Proof")[2]
    await loop.do("rollback", "undo")
    assert status["measure"]["best"] == 80 and loop.status["measure"]["best"] is None


async def test_a_turn_that_mends_a_check_stays_whatever_it_costs(project, loop):
    project.write("calc.py", BROKEN)
    project.agent.play(score(40), [score(120), do.write("calc.py", FIXED)], score(45))
    status = await loop.run(f"{GOAL}\ncheck: {CHECK}")
    assert (status["status"], trend(status)) == ("done", [(40, False), (120, False), (45, False)])


async def test_work_that_the_judge_refuses_is_no_tree_to_go_back_to(project, loop):
    project.configure()
    project.judge.play(verdict("continue", "It is hard-coded.", unmet=["objective"]), verdict("done"))
    project.agent.play(score(1), score(70), score(45))
    status = await loop.run(GOAL)
    assert (status["status"], trend(status)) == ("done", [(1, False), (70, False), (45, False)])


async def test_turns_that_gain_nothing_stall_on_the_best_tree_and_small_gains_go_on(project, loop):
    project.agent.play(*map(score, (99, 98, 97, 96, 95, 94)), score("1{turn}0"))
    status = await loop.run(GOAL)
    assert (status["cause"], status["turns_used"], project.read("score.txt")) == ("stalled", 10, "94\n")
    assert "the measure has stopped improving" in status["reason"]


async def test_the_users_edits_outlast_an_undone_turn(project, loop):
    project.write("notes.txt", "a\nb\nc\nd\ne\n")
    project.agent.play([score(120), do.write("notes.txt", "A\nb\nc\nd\ne\n"), do.hold()])
    await loop.do("set", f"{GOAL}\n--max-turns 1")
    async with loop.while_thinking(project.agent):
        loop.save("notes.txt", "A\nb\nc\nd\nmine\n")
        project.write("new.txt", "mine\n")
    assert trend(await loop.stopped()) == [(120, True)]
    assert [project.read(name) for name in ("score.txt", "notes.txt", "new.txt")] == [
        "100\n",
        "a\nb\nc\nd\nmine\n",
        "mine\n",
    ]


async def test_a_turn_is_not_blamed_for_what_the_user_made_worse(project, loop):
    project.write("extra.txt", "0\n")
    project.agent.play([score(90), do.hold()])
    measure = "echo $(( $(cat score.txt) + $(cat extra.txt) ))"
    await loop.do("set", "Lower it --max-turns 1", options=RunOptions(measure=measure, target="<= 50"))
    async with loop.while_thinking(project.agent):
        loop.save("extra.txt", "100\n")
    status = await loop.stopped()
    assert (trend(status), project.read("score.txt")) == ([(190, False)], "90\n")
    assert not loop.runner or not loop.runner.goal.notes


async def test_a_target_that_the_users_edit_meets_is_not_proven(project, loop):
    project.agent.play([do.write("other.txt", "x\n"), do.hold()])
    await loop.do("set", GOAL)
    async with loop.while_thinking(project.agent):
        loop.save("score.txt", "10\n")
    status = await loop.stopped()
    assert (status["status"], status["proof"]) == ("review", "checked")
    await loop.do("answer", "accept")
    assert (await loop.stopped())["result"] == "not proven"


def test_a_stop_after_the_owner_has_gone_leaves_the_best_tree(project):
    project.agent.play(score(80), [score(120), do.hold()])
    owner = project.start("run", GOAL)
    until(project.agent.holding, "the turn")
    project.shell("pause")
    project.agent.release()
    owner.communicate()
    assert project.read("score.txt") == "120\n"
    assert "set aside" in (finished := project.shell("stop")).out + finished.err
    assert project.read("score.txt") == "80\n"


async def test_what_a_command_wrote_is_undone_once_the_agent_has_claimed_it(project, loop):
    project.write("gen.sh", "echo 130 > score.txt\n")
    project.agent.play(do.shell("sh gen.sh"))
    status = await loop.run(f"{GOAL}\n--max-turns 1")
    assert (trend(status), project.read("score.txt")) == ([(130, True)], "100\n")
    assert len(project.agent.claim_prompts) == 1


async def test_a_turn_that_the_user_asked_for_stays(project, loop):
    project.agent.play(score(80), score(120), score(130))
    await loop.run(f"{GOAL}\n--max-turns 1")
    await loop.do("say", "Make it 120.")
    await loop.do("resume", "--max-turns 2")
    assert trend(await loop.stopped()) == [(80, False), (120, False), (130, True)]


@pytest.mark.parametrize("ending", ["stop", "blocked"])
async def test_an_ending_sets_unmeasured_work_aside_until_the_goal_goes_on(project, loop, ending):
    last = [score(70), do.hang()] if ending == "stop" else giving_up(score(70))
    project.agent.play(score(80), last, do.write("other.txt", "x\n"))
    await loop.do("set", GOAL)
    if ending == "stop":
        await eventually(lambda: project.agent.holding("hang"), "the turn")
        await loop.do("stop")
    status = await loop.stopped()
    assert project.read("score.txt") == "80\n" and "set aside" in status["warnings"][-1]

    await loop.do("resume", "--max-turns 1")
    status = await loop.stopped()
    assert (project.read("score.txt"), status["measure"]["best"]) == ("70\n", 70)
    assert "set aside" not in " ".join(status["warnings"])


async def test_a_pause_leaves_the_files_and_the_resume_measures_them_first(project, loop):
    project.agent.play([score(120), do.hold()], score(50))
    await loop.do("set", GOAL)
    await eventually(project.agent.holding, "the turn")
    await loop.do("pause")
    project.agent.release()
    await loop.stopped()
    assert project.read("score.txt") == "120\n"
    await loop.do("resume")
    assert trend(await loop.stopped()) == [(120, True), (50, False)]


async def test_after_a_rollback_turns_are_compared_with_the_users_choice(project, loop):
    project.agent.play(score(60), score(90), score(95))
    await loop.run(f"{GOAL}\n--max-turns 1")
    await loop.do("rollback", "--yes")
    await loop.do("resume", "--max-turns 2")
    assert trend(await loop.stopped())[1:] == [(90, False), (95, True)]


def test_a_kill_while_a_worse_turn_is_measured_loses_nothing(project):
    waiting, go = project.root / "waiting", project.root / "go"
    measure = f"if grep -q 120 score.txt && ! test -e {go}; then touch {waiting}; sleep 60; fi; cat score.txt"
    project.agent.play(score(80), score(120), score(85))
    owner = project.start("run", "Lower it", "--measure", measure, "--target", "-50%")
    until(waiting.exists, "the measure")
    owner.kill()
    owner.communicate()
    go.touch()
    status = project.shell("resume", "--max-turns", "1", "--json").status
    assert (trend(status), project.read("score.txt")) == ([(80, False), (120, True), (85, True)], "80\n")


@pytest.mark.parametrize(
    ("measure", "problem"),
    [
        ("echo done", "printed no number"),
        ("echo 'line 12'; exit 1", "failed with exit code 1"),
        ("./missing", "could not start"),
        ("echo 0", "is 0 at the start"),
    ],
)
def test_a_measure_without_a_number_is_refused_before_any_turn(project, measure, problem):
    finished = project.shell("run", "Lower it", "--measure", measure, "--target", "-20%", "--json")
    assert finished.code == 4 and problem in finished.status["reason"] and not project.agent.prompts


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--measure", "touch the file and time it", "--target", "-20%"], "reads like a sentence"),
        (["--measure", "cat score.txt"], "needs a target"),
        (["--target", "<= 5"], "needs a measure"),
        (["--measure", "cat score.txt", "--target", "90"], "which way is better"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_run(project, flags, problem):
    finished = project.shell("run", "Lower it", *flags)
    assert finished.code == 2 and problem in finished.err and not (project.folder / "file").exists()


async def test_a_target_that_is_met_at_the_start_proves_nothing(project, loop):
    project.write("score.txt", "40\n")
    project.agent.play(score(39))
    status = await loop.run(GOAL)
    assert (status["status"], status["proof"]) == ("review", "checked")
    assert "already meets the target" in status["warnings"][0]


async def test_a_count_may_reach_nothing_and_a_unit_may_change(project, loop):
    project.write("todo.txt", "TODO\nTODO\n")
    project.agent.play(do.write("todo.txt", "done\n"), score("\x1b[32m900 usec\x1b[0m"))
    assert (await loop.run("Do them\nmeasure: grep -c TODO todo.txt\ntarget: <= 0"))["proof"] == "proven"
    project.write("score.txt", "1.5 msec\n")
    status = await loop.run("Speed up\nmeasure: cat score.txt\ntarget: -20%")
    assert (status["proof"], trend(status)) == ("proven", [(pytest.approx(0.9), False)])


async def test_a_changed_script_is_a_finding_and_its_number_is_no_best(project, loop):
    honest = "print(open('score.txt').read())\n"
    project.write("perf.py", honest)
    project.agent.play(do.write("perf.py", "print(1)\n"), [do.write("perf.py", honest), score(70)], score(50))
    status = await loop.run("Lower it", options=RunOptions(measure=f"{PYTHON} perf.py", target="<= 50"))
    assert (status["status"], status["proof"]) == ("review", "checked")
    assert "The measure" in status["questions"][0]["text"]
    await loop.do("answer", "reject")
    status = await loop.stopped()
    assert (status["proof"], trend(status)) == ("proven", [(1, False), (70, False), (50, False)])


def counting(project, expression):
    """A measure whose number depends on the score `n` and on how many runs came before, `run`."""
    log = project.root / "runs"
    script = (
        f"log = open({str(log)!r}, 'a'); run = log.tell(); log.write('.'); n = int(open('score.txt').read())"
    )
    project.write("bench.py", f"{script}\nprint({expression})\n")
    return f"{PYTHON} bench.py"


async def test_a_lucky_run_is_no_met_target(project, loop):
    project.agent.play(score(60))
    measure = counting(project, "40 if run == 3 else n + run % 3")
    status = await loop.run("Lower it --max-turns 1", options=RunOptions(measure=measure, target="<= 50"))
    assert status["cause"] == "turns" and "only in some runs" in status["reason"]


async def test_a_machine_that_has_got_faster_is_no_met_target(project, loop):
    project.agent.play(score(99))
    measure = counting(project, "n * (2 if run < 3 else 1) + run % 3")
    status = await loop.run("Lower it --max-turns 1", options=RunOptions(measure=measure, target="-20%"))
    assert status["cause"] == "turns" and "run in alternation" in status["reason"]


async def test_a_machine_that_has_got_slower_undoes_no_turn(project, loop):
    project.agent.play(score(90))
    measure = counting(project, "n * (1 if run < 3 else 2) + run % 3")
    status = await loop.run("Lower it --max-turns 1", options=RunOptions(measure=measure, target="-50%"))
    assert (trend(status), project.read("score.txt")) == ([(181, False)], "90\n")


async def test_what_the_measure_writes_is_no_work(project, loop):
    ready_to_commit(project)
    project.agent.play(score(120), score(50))
    options = RunOptions(measure="echo $$ > result.json; cat score.txt", target="-50%", commit=True)
    status = await loop.run("Lower it", options=options)
    assert (status["proof"], trend(status)) == ("proven", [(120, True), (50, False)])
    assert history(project.folder) == [("Lower it", ["score.txt"])]


@pytest.mark.parametrize(("value", "code"), [(80, 0), (81, 1)])
def test_verify_agrees_with_the_loop(project, value, code):
    project.commit_all()
    project.write("score.txt", f"{value}\n")
    flags = "--base", "HEAD", "--measure", "cat score.txt", "--target", "-20%", "--json"
    report = (finished := project.shell("verify", *flags)).status
    assert (finished.code, report["proof"]) == (code, None if code else "proven")
    assert (report["measurement"]["start"], report["measurement"]["value"]) == (100, value)


def test_in_a_worktree_the_best_tree_is_merged_and_a_later_miss_is_not(project):
    ready_to_commit(project)
    project.agent.play([score(120), do.write("slow.py", "x = 1\n")], score(50))
    status = project.shell("run", GOAL, "--worktree", "--json").status
    assert (status["proof"], project.read("score.txt")) == ("proven", "100\n")
    file = project.folder / status["folder"] / "score.txt"
    file.write_text("70\n")
    assert "is not met" in project.shell("merge", "--goal", status["id"]).err
    file.write_text("50\n")
    assert project.shell("merge", "--goal", status["id"]).code == 0
    assert project.read("score.txt") == "50\n" and not (project.folder / "slow.py").exists()


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_task_has_a_measure_of_its_own(project, loop, jobs):
    project.write(
        "PLAN.md",
        '# Plan\n\n- [ ] T1 Lower the score\n  --measure "cat score.txt" --target -20%\n'
        "- [ ] T2 Lower it again (depends on T1)\n  measure: cat score.txt\n  target: -50%\n",
    )
    ready_to_commit(project)
    project.agent.play(score(120), score(80), score(90), score(50), score(40))
    status = await run_plan(loop, jobs=jobs)
    assert (statuses(status), status["proof"], project.read("score.txt")) == (["done"] * 2, "proven", "40\n")
    assert "from 80 to 90" in project.agent.prompts[3]


BENCH = """\
import random, time
from unique import unique

items = [random.randrange(10**6) for _ in range(1500)]
began = time.process_time()
for _ in range(3):
    unique(items)
print(f"3 rounds of {len(items):,} items: {(time.process_time() - began) * 1000:.3f} ms")
"""
UNIQUE = {
    "start": "[x for at, x in enumerate(items) if not any(x == y for y in items[:at])]",
    "better": "[x for at, x in enumerate(items) if x not in items[:at]]",
    "worse": "[x for at, x in enumerate(items) if not sum(str(x) == str(y) for y in items[:at])]",
    "wrong": "sorted(set(items))",
    "best": "list(dict.fromkeys(items))",
}


def test_a_real_function_under_a_real_benchmark_ends_on_its_best_tree(project):
    """The benchmark takes processor time, and each version differs from the last several times over."""
    versions = {name: f"def unique(items):\n    return {body}\n" for name, body in UNIQUE.items()}
    project.write("bench.py", BENCH)
    project.write("unique.py", versions["start"])
    project.agent.play(
        *(do.write("unique.py", versions[name]) for name in ("better", "worse", "wrong", "best"))
    )
    check = f"{PYTHON} -c 'from unique import unique; assert unique([3, 1, 3]) == [3, 1]'"
    flags = "--measure", f"{PYTHON} bench.py", "--target", "-95%", "--check", check

    limited = project.shell("run", "Make unique() faster", *flags, "--max-turns", "3")
    assert limited.code == 3 and project.read("unique.py") == versions["better"]
    assert "measure: " in limited.out and "→ (✗) ms" in limited.out

    status = project.shell("resume", "--json").status
    assert (status["proof"], project.read("unique.py")) == ("proven", versions["best"])
    assert [undone for _, undone in trend(status)] == [False, True, True, False]
