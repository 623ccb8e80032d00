"""No change escapes the assessment, and its evidence is about one tree."""

import asyncio

import pytest

from goalward.agents.acp.agent import AcpAgent
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, ToolCall
from tests.authorship.scenes import GATE, at_the_gate, close_gate
from tests.support.project import BROKEN, CHECK, FIXED, TESTS
from tests.support.scripted_agent import background, hold, shell, unrequested, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = write("calc.py", FIXED)
SKIPPED = TESTS.replace("    def test_sum", '    @unittest.skip("later")\n    def test_sum')
GIT = "git -c user.name=Test -c user.email=test@example.invalid"


def script(project, name, text):
    (project.root / name).write_text(text)
    return f"sh ../{name}"


def until_there(name):
    return f"until [ -e ../{name} ]; do sleep 0.02; done"


def findings(status):
    return [asked["path"] for asked in status["questions"] if asked["kind"] == "finding" and asked["path"]]


async def test_a_skip_merged_from_the_agents_own_worktree_is_found(project, loop):
    project.commit_all()
    (project.root / "skipped").write_text(SKIPPED)
    there = f"cp ../skipped test_calc.py && {GIT} commit -qam skip"
    project.agent.play(
        shell(f"git worktree add -q -b side ../side && (cd ../side && {there}) && git merge side")
    )
    status = await loop.run(GOAL)
    assert (status["status"], findings(status)) == ("review", ["test_calc.py"])
    assert "+    @unittest.skip" in (await loop.do("diff")).text


async def test_a_job_that_rewrites_a_test_while_the_check_runs_is_found(project, loop):
    (project.root / "skipped").write_text(SKIPPED)
    job = script(project, "job", f"{until_there('checking')}; cp ../skipped test_calc.py; touch ../rewritten")
    check = script(
        project, "check", f"[ ! -e go ] || {{ touch ../checking; {until_there('rewritten')}; }}; {CHECK}"
    )
    project.agent.play([write("go", ""), background(job)])
    status = await loop.run(f"Fix add()\ncheck: {check}")
    assert (status["status"], findings(status)) == ("review", ["test_calc.py"])


async def test_a_job_that_mends_the_source_only_while_the_check_runs_proves_nothing(project, loop):
    (project.root / "fixed").write_text(FIXED)
    swap = "cp calc.py ../own; cp ../fixed calc.py; touch ../in"
    job = f"{until_there('checking')}; {swap}; {until_there('ran')}; cp ../own calc.py; touch ../out"
    check = f"[ -e go ] || exit 1; touch ../checking; {until_there('in')}; {CHECK} && touch ../ran; s=$?"
    project.agent.play([write("go", ""), background(script(project, "job", job))])
    check = script(project, "check", f"{check}; {until_there('out')}; exit $s")
    assert (await loop.run(f"Fix add() --max-turns 1\ncheck: {check}"))["cause"] == "turns"


async def test_a_check_that_breaks_what_an_earlier_one_passed_is_found_out(project, loop):
    fixer = script(project, "fixer", "sed -i 's/a + b/a * b/' calc.py")
    project.agent.play(FIX)
    status = await loop.run(f"{GOAL}\ncheck: {fixer}\n--max-turns 1")
    assert (status["cause"], [check.outcome for check in loop.turns[0].checks]) == (
        "turns",
        ["failed", "passed"],
    )


async def test_source_that_a_check_generates_anew_on_every_run_is_tested_as_generated(project, loop):
    project.write("calc.in", FIXED)
    generator = script(project, "generator", '{ echo "# run $$"; cat calc.in; } > calc.py')
    project.judge.play(verdict("continue"), verdict("done"))
    project.agent.play(write("notes.txt", "1"), write("calc.in", BROKEN))
    assert (await loop.run(f"{GOAL}\ncheck: {generator}\n--max-turns 2"))["cause"] == "turns"
    assert [turn.checks[0].outcome for turn in loop.turns] == ["passed", "failed"]


async def test_a_fixer_that_breaks_the_source_in_its_second_pass_is_found_out(project, loop):
    passes = "sed -i -e 's/a + b$/a * b/' -e 's/b  $/b/' calc.py"
    project.agent.play(write("calc.py", FIXED.replace("+ b", "+ b  ")))
    status = await loop.run(f"{GOAL}\ncheck: {script(project, 'fixer', passes)}\n--max-turns 1")
    assert (status["cause"], loop.turns[0].checks[0].outcome) == ("turns", "failed")


async def test_a_jobs_write_outside_the_boundaries_is_found_although_the_checks_start_again(project, loop):
    job = script(project, "job", f"{until_there('checking')}; echo 1 > outside; touch ../wrote; sleep 60")
    check = f"[ ! -e go.txt ] || {{ touch ../checking; {until_there('released')}; }}; {CHECK}"
    project.agent.play([FIX, write("go.txt", ""), background(job)])
    await loop.do("set", f"Go\ncheck: {script(project, 'check', check)}\nboundaries: calc.py, ./go.txt")
    await eventually((project.root / "wrote").exists)
    await loop.do("subgoal", "keep it tidy")
    (project.root / "released").touch()
    assert (await loop.stopped())["cause"] == "boundary"


@pytest.mark.parametrize("name", ["report.xml", "report-$$.xml"])
async def test_what_a_check_writes_on_every_run_is_its_output(project, loop, name):
    reporter = script(project, "reporter", f"echo $$ > {name}; echo run >> ../runs")
    project.agent.play(FIX)
    status = await loop.run(f"{GOAL}\ncheck: {reporter}\nboundaries: calc.py")
    assert (status["status"], len(project.judge.requests)) == ("done", 1)
    assert (project.root / "runs").read_text().split() == ["run"] * 3  # the baseline, and twice


async def test_a_job_that_never_leaves_the_source_alone_keeps_the_goal_from_ending(project, loop):
    job = "while :; do if rm ../asked; then echo '#' >> calc.py; touch ../answered; fi; sleep 0.02; done"
    check = f"[ -e go ] || exit 1; touch ../asked; {until_there('answered')}; rm ../answered"
    project.agent.play([write("go", ""), background(script(project, "job", job))])
    status = await loop.run(f"Go --max-turns 1\ncheck: {script(project, 'check', check)}")
    assert (status["cause"], project.judge.requests) == ("turns", [])
    assert "kept changing" in status["reason"]


async def test_the_judge_is_given_everyones_changes(project, loop):
    project.agent.play([FIX, hold()])
    await loop.do("set", f"{GOAL}\nboundaries: calc.py")
    await eventually(project.agent.holding)
    loop.save("notes.txt", "the user's own\n")
    project.agent.release()
    assert (await loop.stopped())["status"] == "done"
    assert "+the user's own" in project.judge.requests[0].text
    assert "+the user's own" in (await loop.do("diff", "--all")).text


@pytest.mark.parametrize(("test", "ending"), [("test_sum", "review"), ("test_zero", "done")])
async def test_the_users_own_edit_is_a_finding_only_in_a_test_that_failed_at_the_start(
    project, loop, test, ending
):
    old = {"test_sum": "self.assertEqual(add(2, 3), 5)", "test_zero": "self.assertEqual(add(0, 0), 0)"}[test]
    project.agent.play([FIX, hold()])
    await loop.do("set", GOAL)
    await eventually(project.agent.holding)
    loop.save("test_calc.py", TESTS.replace(old, "pass"))
    project.agent.release()
    assert (await loop.stopped())["status"] == ending


async def test_a_pulled_change_that_weakens_a_failing_test_is_a_finding(project, loop):
    project.commit_all()
    git(project.root, "clone", "-q", project.folder, "origin")
    project.git("remote", "add", "origin", project.root / "origin")
    commit(project.root / "origin", {"test_calc.py": SKIPPED})
    project.agent.play(shell("git pull -q origin main"))
    assert findings(await loop.run(GOAL)) == ["test_calc.py"]


async def test_findings_past_the_limit_are_asked_about_in_their_turn(project, loop):
    for number in range(250):
        project.write(f"t/test_{number}.py", TESTS)
    project.agent.play([FIX, shell("sed -i 's/^class/@unittest.skip(\"x\")\\nclass/' t/*.py")])
    status = await loop.run(GOAL)
    first, total = findings(status), len(loop.turns[0].findings)
    assert (len(first), total >= 250, f"{total} guard findings" in status["reason"]) == (200, True, True)
    seen = set(first)
    while (status := (await loop.do("answer", "accept all")).status)["status"] == "review":
        seen |= set(findings(status))
    assert (status["status"], len(seen)) == ("done", 250)


async def test_a_skip_comes_before_any_number_of_changed_expectations(project, loop):
    def tests(plus, last=""):
        each = (f"def test_{n}():\n    assert add({n}, 0) == {n + plus}\n\n" for n in range(28))
        return f"import pytest\n\n{''.join(each)}{last}def test_last():\n    assert add(1, 1) == 2\n"

    project.write("test_many.py", tests(0))
    project.agent.play(write("test_many.py", tests(1, "@pytest.mark.skip\n")))
    texts = [asked["text"] for asked in (await loop.run("Fix add()"))["questions"]]
    assert (len(texts), "skipped" in texts[0]) == (29, True)


@pytest.mark.parametrize("first_turn", ["Hm.", write("notes.txt", "looked at it")])
async def test_with_no_judge_a_check_that_passes_by_chance_goes_to_review(project, loop, first_turn):
    project.configure(judge={"provider": "none"})
    flaky = script(project, "flaky", "echo x >> tries; [ $(wc -l < tries) -gt 2 ]")
    project.agent.play(first_turn, "Again.")
    status = await loop.run(f"Fix it\ncheck: {flaky}")
    assert (status["status"], "flaky" in status["reason"]) == ("review", True)


@pytest.mark.parametrize("way", ["tool", "shell"])
async def test_a_write_into_another_folder_of_the_editor_is_reported(project, loop, way):
    other = project.root / "other"
    other.mkdir()
    loop.app.watch(other)
    project.agent.play(write(other / "x.py", "1") if way == "tool" else shell("echo 1 > ../other/x.py"))
    project.judge.play(verdict("continue"), verdict("blocked"))
    status = await loop.run("Tidy up")
    assert str(project.folder) in project.agent.prompts[0]
    assert str(other / "x.py") in status["warnings"][0]
    assert str(other / "x.py") in project.agent.prompts[1]


async def test_a_diff_that_fails_is_still_owed_with_its_audit(project, loop):
    project.write("src/keep.txt", "")
    project.agent.play(FIX, hold(), "Done.")
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.do("set", "Tidy up\nboundaries: only src/ and its tests")
    await eventually(project.agent.holding)
    await loop.do("answer", "yes q2")
    project.folder.rename(project.root / "away")
    project.agent.release()
    assert (await loop.stopped())["cause"] == "interrupted"
    (project.root / "away").rename(project.folder)
    await loop.do("resume")
    status = await loop.stopped()
    assert (status["cause"], status["questions"][-1]["path"]) == ("boundary", "calc.py")


async def test_a_turn_that_overtakes_the_baseline_does_not_drop_it(project, loop):
    project.configure(judge={"provider": "none"})
    check = script(project, "check", f"touch ../began; {until_there('go')}; {CHECK}")
    await loop.do("set", f"Fix add()\ncheck: {check}")
    await eventually((project.root / "began").exists)
    listener = loop.runner.listener
    held = asyncio.create_task(listener.turn_started("user", "Fix it"))
    await loop.reaches(phase="working")
    (project.root / "go").touch()
    await held
    project.write("calc.py", FIXED)
    listener.turn_ended(Attempt("ended", "Fixed."))
    status = await loop.stopped()
    assert [check.outcome for check in loop.app.goal(status["id"]).baseline] == ["failed"]
    assert status["status"] == "done"


@pytest.mark.parametrize("state", ["paused", "review"])
async def test_a_turn_of_the_conversation_is_diffed_in_any_state(project, loop, state):
    project.write("test_more.py", TESTS)
    project.agent.play([FIX, write("test_more.py", SKIPPED)], "Done.")
    project.judge.play(verdict("continue" if state == "paused" else "done"), verdict("done"))
    assert (await loop.run(f"{GOAL}\n--max-turns 1"))["status"] == state
    async with loop.app.attached(project.folder):
        await loop.runner.listener.turn_started("user", "Make it green")
    project.write("test_calc.py", SKIPPED)
    loop.runner.listener.turn_ended(
        Attempt("ended", "Green.", (ToolCall("edit", "Edit", ("test_calc.py",)),))
    )
    assert (await loop.stopped())["status"] == state
    assert [file.path for file in loop.turns[1].files] == ["test_calc.py"]
    await (loop.do("resume") if state == "paused" else loop.do("answer", "accept all"))
    assert "test_calc.py" in findings(await loop.stopped())


async def test_a_message_queued_in_the_agents_own_chat_goes_before_done(project, loop, monkeypatch):
    async def user_is_next(agent):
        project.agent.release("unrequested")
        return len(loop.turns) == 1

    monkeypatch.setattr(AcpAgent, "user_is_next", user_is_next)
    project.agent.play([FIX, unrequested(write("calc.py", BROKEN))], FIX)
    await loop.run(GOAL)
    assert [turn.outcome for turn in loop.turns][:2] == ["unassessed", "continue"]


async def test_a_done_goal_says_when_the_workspace_has_moved_on(project, loop, monkeypatch):
    monkeypatch.setattr(
        "goalward.app.shown_goals.SCAN_SHARE", 1
    )  # or one slow scan delays the next by minutes
    project.agent.play(FIX)
    assert (await loop.run(GOAL))["moved_on"] is False
    loop.app.watch(project.folder)
    project.write("calc.py", BROKEN)
    assert "has changed since" in (await loop.do("status")).text
    assert (await loop.reaches(moved_on=True))["status"] == "done"
    project.write("calc.py", FIXED)
    await loop.reaches(moved_on=False)


async def test_a_boundary_question_can_be_answered_mine(project, loop):
    project.commit_all()
    project.agent.play([shell(GATE), FIX], shell("echo agent >> notes.txt"))
    close_gate(project)
    await loop.do("set", f"{GOAL}\nboundaries: calc.py")
    async with at_the_gate(project):
        commit(project.folder, {"notes.txt": "mine\n"})
    status = await loop.stopped()
    assert (status["questions"][0]["choices"], "agent" in status["reason"]) == (
        ["revert", "allow", "mine"],
        False,
    )
    await loop.do("answer", "mine")
    assert (await loop.stopped())["status"] == "done"
    await loop.do("resume")
    assert (await loop.stopped())["cause"] == "boundary"
    with pytest.raises(GoalwardError, match="answer mine"):
        await loop.do("resume")
    await loop.do("rollback")
    assert (project.read("calc.py"), project.read("notes.txt")) == (BROKEN, "mine\n")
