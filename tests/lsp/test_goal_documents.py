"""A goal's life as its documents show it."""

import stat

import pytest
from lsprotocol import types

from tests.lsp.project import BROKEN, CHECK, FIX, GOAL
from tests.lsp.window import path_of
from tests.support.scripted_agent import hold, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import repository

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_goal_file_runs_to_done_and_shows_the_failure_on_the_way(window, project, kind):
    project.agent.play("All done.", [hold(), *FIX])
    project.judge.play(
        verdict("continue", "No title yet.", unmet=["subgoal 1"]), verdict("done", "It holds.")
    )
    file = window.open(project.goal_file, GOAL)
    assert await window.lens_titles(file) == ["Run", "Draft contract"]
    assert (await window.command("status"))["status"] == "none"

    assert (await window.act(file, "Run"))["status"] == "active"
    await window.reaches("active", turn=2, phase="working")
    (problem,) = await window.diagnosed(project.app, "check")
    assert "the total is broken" in problem.message
    assert window.text_in(project.app, problem.range) == "BROKEN"
    assert problem.range.start.character == {"neovim": 26, "vscode": 23, "bare": 23}[kind]
    marked = {each.code: window.text_in(file, each.range) for each in window.diagnostics(file)}
    assert marked == {"verdict": "Repair the total", "check": CHECK, "unmet": "keep the title"}
    titles = await window.lens_titles(file)
    assert titles[:-1] == ["Pause", "Stop", "Show diff", "Clear"]
    assert "2/20" in titles[-1]
    assert [action.title for action in await window.actions(file)] == titles
    assert (await window.lens_titles(file, 1))[0] == "✗ failed with 1 error after turn 1 (exit code 1)"
    assert await window.lens_titles(file, 2) == ["✗ not met"]

    project.agent.release()
    await window.reaches("done")
    assert window.diagnostics(project.app) == []
    (verdict_shown,) = window.diagnostics(file)
    assert verdict_shown.message.startswith("Done, proven: ")
    assert "It holds." in verdict_shown.message
    assert (await window.lens_titles(file, 1))[0].startswith("✓ passed after turn 2")
    assert await window.lens_titles(file, 2) == ["✓ met"]
    state, run, *_ = await window.lens_titles(file)
    assert (state[:14], run) == ("✓ done, proven", "Run")
    await window.told("Goal done, proven: Repair the total")
    assert bool(window.lens_refreshes) == bool(
        window.lsp.capabilities.workspace and window.lsp.capabilities.workspace.code_lens
    )

    if kind == "bare":
        assert window.progress == {}
    else:
        (reports,) = window.progress.values()
        await eventually(lambda: reports[-1].kind == "end")
        assert [report.kind for report in reports] == ["begin", *["report"] * (len(reports) - 2), "end"]
        said = " | ".join(report.message for report in reports)
        assert all(word in said for word in ("working", "checking", "judging", "2 of 20", "done"))


async def test_edits_change_nothing_until_they_are_applied(window, project):
    project.agent.play([hold(), *FIX])
    file = window.open(project.goal_file, GOAL)
    await window.act(file, "Run")
    await window.command("subgoal", "mind", "the", "label")
    window.retype(file, GOAL + "\n<!-- a note -->\n")
    assert "Apply edits" not in await window.lens_titles(file)

    window.retype(file, GOAL + "constraints: no new files\n")
    assert (await window.lens_titles(file))[0] == "Apply edits"
    assert (await window.command("status"))["contract"]["constraints"] is None
    applied = await window.act(file, "Apply edits")
    assert applied["contract"]["constraints"] == "no new files"
    assert "Apply edits" not in await window.lens_titles(file)

    other = window.open(project.folder / "next.goal.md", "Write the manual\n")
    (title,) = await window.lens_titles(other)
    assert title.startswith("Another goal is active: ")

    await window.act(file, "Stop")
    await window.reaches("paused", phase=None)
    assert (await window.lens_titles(file))[0] == "Resume"
    assert (await window.lens_titles(other))[0] == "Run instead"
    await window.act(file, "Clear")
    await window.cleared(file)
    await window.cleared(project.app)
    assert await window.lens_titles(file) == ["Run", "Draft contract"]


async def test_the_page_is_a_read_only_document_that_stays_current(window, project, kind):
    project.agent.play([hold(), *FIX])
    await window.command("set", GOAL)
    await window.command("show")
    page = window.open(await window.shown())
    assert page == path_of((await window.goal(project.folder))["page"])
    assert page.is_relative_to(window.home)
    assert not page.stat().st_mode & stat.S_IWUSR
    assert (await window.lens_titles(page))[:2] == ["Pause", "Stop"]

    project.agent.release()
    await window.reaches("done")
    assert "**Done** after 1 turn" in page.read_text(encoding="utf-8")
    if kind == "bare":
        window.retype(page, page.read_text(encoding="utf-8"))
    await eventually(lambda: window.buffers[page] == page.read_text(encoding="utf-8"), "the page's buffer")
    (shown,) = await window.diagnosed(page, "verdict")
    assert window.text_in(page, shown.range) == "Goal: Repair the total"
    assert len((await window.goal(project.folder))["turns"]) == 1

    await window.act(page, "Show diff")
    diff = await window.shown()
    assert diff.name.startswith("repair-the-total-")
    assert "+label = 'é😀'; total = 3" in diff.read_text(encoding="utf-8")

    await window.command("clear", "--purge")
    await window.reaches("none")
    await window.cleared(page)
    assert not page.exists()
    assert not diff.exists()


async def test_a_replaced_goal_keeps_its_page_and_loses_its_diagnostics(window, project):
    project.agent.play("I need a password.")
    project.judge.play(verdict("blocked", "It needs a password."))
    await window.command("set", "Deploy it")
    await window.reaches("blocked")
    first = path_of((await window.goal(project.folder))["page"])
    assert window.diagnostics(first)[0].severity == types.DiagnosticSeverity.Warning

    await window.command("set", "Document it")
    await window.reaches("blocked", objective="Document it")
    assert "**Cleared**" in first.read_text(encoding="utf-8")
    assert window.diagnostics(first) == []


async def test_a_question_is_asked_where_it_can_be_and_is_always_a_code_action(window, project, kind):
    project.agent.play([shell("truncate -s0 one", ask=True), shell("truncate -s0 two", ask=True), *FIX])
    file = window.open(project.goal_file, GOAL)
    await window.act(file, "Run")
    (question,) = await window.diagnosed(file, "question")
    assert "truncate -s0 one" in question.message
    titles = [action.title.partition(":")[0] for action in await window.actions(file, line=2)]
    assert titles[:3] == ["Allow once", "Allow for this goal", "Deny"]
    await window.act(file, "Deny")

    if kind == "bare":
        assert "goalward.answer allow|always|deny" in await window.told("truncate -s0 two")
        await window.command("answer", "allow")
    else:
        await eventually(lambda: window.prompts and "truncate -s0 two" in window.prompts[-1].message)
        window.picks.append("Allow once")
    await window.reaches("done")
    assert [allowed for _, allowed in project.agent.permissions] == [False, True]
    assert window.diagnostics(file, "question") == []


async def test_a_check_failure_leaves_a_line_that_the_user_has_since_rewritten(window, project):
    project.agent.play("I give up.")
    project.judge.play(verdict("blocked"))
    await window.command("set", GOAL)
    await window.reaches("blocked")
    await window.diagnosed(project.app, "check")
    window.retype(window.open(project.app), "total = 3\n")
    window.save(project.app)
    await window.cleared(project.app)


async def test_a_violation_is_on_the_changed_line_with_its_fixes(window, project):
    notes = project.folder / "notes.txt"
    notes.write_text("one\ntwo\nthree\n")
    project.agent.play([write("notes.txt", "one\ntwo\n  changed\n"), "Noted."])
    await window.command("set", "Repair the total\nboundaries: app.py")
    (violation,) = await window.diagnosed(notes, "violation")
    assert window.text_in(notes, violation.range) == "changed"

    window.open(notes)
    assert await window.actions(notes, line=0) == []
    await window.act(notes, "Revert these changes", line=2)
    await window.cleared(notes)
    await eventually(lambda: notes.read_text() == "one\ntwo\nthree\n")


async def test_work_that_the_agent_threw_away_is_restored_from_the_goal_file(window, project):
    notes = repository(project.folder, {"notes.txt": "one\n"}) / "notes.txt"
    notes.write_text("one\nmine\n")
    project.agent.play([shell("git checkout notes.txt"), *FIX])
    file = window.open(project.goal_file, GOAL)
    await window.act(file, "Run")
    (question,) = await window.diagnosed(file, "question")
    assert "your uncommitted work in notes.txt" in question.message
    await window.act(file, "Restore my work")
    await window.reaches("done")
    assert notes.read_text() == "one\nmine\n"


async def test_a_finding_is_on_its_line_and_can_be_accepted_there(window, project):
    test = project.folder / "test_app.py"
    test.write_text("import pytest\n\n\ndef test_total():\n    assert total() == 3\n")
    skipped = test.read_text().replace("def test", "@pytest.mark.skip\ndef test")
    project.agent.play([write("test_app.py", skipped), *FIX])
    await window.command("set", GOAL)
    await window.reaches("review")
    (finding,) = await window.diagnosed(test, "finding")
    assert window.text_in(test, finding.range) in ("@pytest.mark.skip", "def test_total():")

    await window.act(window.open(test), "Accept the weaker check", line=finding.range.start.line)
    await window.reaches("done")
    assert window.diagnostics(test) == []


async def test_the_users_saves_and_unsaved_buffers_are_respected(window, project):
    mine, reloaded = project.folder / "mine.txt", project.folder / "reloaded.txt"
    for path in (mine, reloaded):
        window.open(path, "old\n")
    stale = window.open(project.folder / "stale.txt", "old\n")
    window.open(project.app)
    project.agent.play([hold(), write("reloaded.txt", "new\n"), write("stale.txt", "new\n"), *FIX])
    await window.command("set", GOAL)
    await eventually(project.agent.holding)
    window.retype(mine, "saved during the turn\n")
    window.save(mine)
    await window.command("status")
    project.agent.release()
    await window.reaches("done")

    window.retype(reloaded, "new\n")
    window.retype(project.app, BROKEN + "# not saved\n")
    answer = await window.command("rollback", "0")
    assert "app.py" in answer["message"]
    assert "BROKEN" not in project.app.read_text(encoding="utf-8")
    assert [path.read_text() for path in (mine, reloaded, stale)] == [
        "saved during the turn\n",
        "old\n",
        "old\n",
    ]


@pytest.mark.parametrize("reported", ["before the write", "after the write"])
async def test_lines_saved_in_a_file_that_the_agent_edits_too_survive_a_rollback(window, project, reported):
    notes = window.open(project.folder / "notes.txt", "1\n2\n3\n")
    project.agent.play([hold(), shell("sed -i s/1/agent/ notes.txt"), *FIX])
    await window.command("set", GOAL)
    await eventually(project.agent.holding)
    if reported == "after the write":
        notes.write_text("1\n2\nmine\n")
    window.retype(notes, "1\n2\nmine\n")
    window.save(notes)
    await window.command("status")
    project.agent.release()
    await window.reaches("done")

    answer = await window.command("rollback", "0")
    assert notes.read_text() == "1\n2\nmine\n"
    assert [file["path"] for file in answer["files"]] == ["app.py", "notes.txt"]


async def test_outside_text_stays_text_in_every_widget(window, project, kind):
    hostile = "\x1b]0;title\x07\x1b[31m [run](command:workbench.action.quit) Привет 😀 " + "界" * 3000
    project.agent.play([shell(f"echo '{hostile}'", ask=True), f"{hostile} I am stuck."])
    project.judge.play(verdict("blocked", hostile))
    file = window.open(project.goal_file, "Ask for it")
    await window.act(file, "Run")
    await window.diagnosed(file, "question")
    menu = [action.title for action in await window.actions(file)]
    await window.act(file, "Deny")
    await window.reaches("blocked")
    await window.told("Привет 😀")

    progress = [report.message for reports in window.progress.values() for report in reports]
    messages = [each.message for each in (*window.lsp.messages, *window.prompts)]
    widgets = [*menu, *await window.lens_titles(file), *progress, *messages]
    (verdict_shown,) = window.diagnostics(file, "verdict")
    assert "Привет 😀" in verdict_shown.message
    assert not [text for text in (*widgets, verdict_shown.message) if {"\x1b", "\x07", "\ufffd"} & set(text)]
    assert not [text for text in widgets if "](" in text]


async def test_a_fake_fix_gets_no_tick_and_a_result_goes_out_of_date(window, project):
    (project.folder / "inspect_app.py").write_text("")
    project.agent.play([write("app.py", f"# fixed\n{BROKEN}"), "Repaired it."], "No test can show it.")
    file = window.open(project.goal_file, GOAL)
    await window.act(file, "Run")
    await window.reaches("done", result="not proven")
    await window.told("Goal done, not proven: Repair the total")
    (shown,) = window.diagnostics(file)
    assert (shown.severity, shown.message[:17]) == (types.DiagnosticSeverity.Warning, "Done, not proven:")
    titles = await window.lens_titles(file)
    assert titles[0].startswith("△ done, not proven")
    assert await window.lens_titles(file, 1) == ["○ passed after turn 1, but that does not prove the work"]
    assert await window.lens_titles(file, 2) == ["△ met, but not proven"]

    await window.act(file, "Ask for a test")
    await window.reaches("done", turn_number=2)
    assert "a test that fails without this work" in project.agent.prompts[1]
    project.app.write_text(BROKEN, encoding="utf-8")
    await window.reaches("done", result="out of date")
    assert (await window.lens_titles(file))[0].startswith("↺ done, out of date")
    assert await window.lens_titles(file, 2) == ["↺ met, but out of date"]
