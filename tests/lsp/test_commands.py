import pytest
from lsprotocol import types

from goalward.commands.table import COMMANDS
from tests.lsp.project import FIX, GOAL
from tests.support.scripted_agent import hold
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_every_command_of_the_table_is_offered(window):
    offered = window.hello.capabilities.execute_command_provider.commands
    assert sorted(offered) == sorted(f"goalward.{name}" for name in (*COMMANDS, "goal"))


@pytest.mark.parametrize("arguments", [(), ([],), (None,), ({},), ({"text": None},), ("",)])
async def test_missing_arguments_mean_no_text(window, project, arguments):
    answer = await window.command("status", *arguments)
    assert (answer["status"], answer["folder"]) == ("none", str(project.folder))
    assert await window.told(answer["message"])


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("set", (), "objective"),
        ("set", ("Fix it --max-turn 3",), "--max-turns"),
        ("set", ("x" * 70_000,), "64 KB"),
        ("set", ({"text": 3},), "must be a string"),
        ("set", ({"txt": "Fix it"},), "Its keys are text"),
        ("set", ("Fix it", {"text": "again"}), "strings, or one object"),
        ("set", (True,), "strings, or one object"),
        ("set", ({"text": "Fix it", "folder": "file:///not/open"},), "open in this editor"),
        ("set", ({"text": "Fix it", "folder": "untitled:1"},), "open in this editor"),
        ("set", ({"source": "file:///no/such/GOAL.md"},), "Could not read"),
        ("goal", ("stauts",), "status"),
        ("nonsense", (), "goalward.help"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bad_input_is_refused_with_its_cause(window, project, name, arguments, words):
    assert words in (await window.refusal(name, *arguments)).message
    assert (await window.command("status"))["status"] == "none"
    assert project.agent.pids == []


async def test_goal_takes_what_the_chat_takes(window, project):
    project.agent.play([hold(), *FIX])
    assert (await window.command("goal"))["status"] == "none"
    started = await window.command("goal", "clear the cache", "--max-turns", 3)
    assert (started["objective"], started["max_turns"]) == ("clear the cache", 3)
    assert (await window.command("goal", "stop"))["status"] == "paused"


async def test_a_listing_reaches_the_user(window, kind):
    answer = await window.command("help")
    assert "rollback" in answer["message"]
    if kind == "bare":
        await window.told("rollback")
    else:
        assert (await window.shown()).read_text(encoding="utf-8").strip() == answer["message"].strip()


async def test_cancelling_the_progress_stops_the_goal(window, project):
    project.agent.play([hold(), *FIX])
    await window.command("set", GOAL)
    await eventually(project.agent.holding)
    await eventually(lambda: any(window.progress.values()), "the progress to begin")
    ((token, reports),) = window.progress.items()
    assert reports[0].cancellable
    window.lsp.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    await window.reaches("paused", cause="user", phase=None)
    await eventually(lambda: reports[-1].kind == "end")

    project.agent.release()
    await window.command("resume")
    await window.reaches("done")
    assert len(window.progress) == 2


async def test_folders_come_and_go_and_each_has_its_own_goal(window, project):
    other = project.root / "other"
    other.mkdir()
    window.change_folders(added=[other])
    try:
        assert "Several folders" in (await window.refusal("set", "Say hello")).message
        project.agent.play("Hello.")
        project.judge.play(verdict("blocked", "To whom?"))
        await window.command("set", {"text": "Say hello", "folder": other.as_uri()})
        await window.reaches("blocked", other)
        page = (await window.goal(other))["page"]
        assert window.lsp.diagnostics[page]
        assert (await window.command("status"))["folder"] == str(other)

        window.open(project.app)
        assert (await window.command("status"))["status"] == "none"
        outside = window.open(project.root / "shared.goal.md", "Say goodbye")
        assert {"Run in my проект", "Run in other instead"} < set(await window.lens_titles(outside))
    finally:
        window.change_folders(removed=[other])
    await eventually(lambda: not window.lsp.diagnostics[page])
    assert "open in this editor" in (await window.refusal("status", {"folder": other.as_uri()})).message


async def test_a_folder_may_be_opened_through_a_link(window, project):
    link = project.root / "link"
    link.symlink_to(project.folder)
    window.change_folders(added=[link], removed=[project.folder])
    try:
        project.agent.play([hold(), *FIX])
        file = window.open(link / "GOAL.md", GOAL)
        await window.act(file, "Run")
        await window.diagnosed(link / "app.py", "check")
        assert (await window.lens_titles(file))[0] == "Pause"
    finally:
        window.change_folders(added=[project.folder], removed=[link])


async def test_settings_apply_to_a_running_goal_and_a_bad_one_is_reported(window, project):
    project.agent.play([hold(), "Not yet."])
    project.judge.play(verdict("continue", "Go on."))
    await window.command("set", "Keep going")
    await eventually(project.agent.holding)
    window.configure(project.settings(max_turns="lots"))
    await window.told("max_turns")

    window.lsp.set_configuration(project.settings(max_turns=1), section="goalward")
    window.lsp.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    await window.reaches("active", max_turns=1)
    project.agent.release()
    await window.reaches("paused", cause="turns")


async def test_without_a_folder_a_goal_is_refused_and_help_works(window, project):
    window.change_folders(removed=[project.folder])
    assert "Open one" in (await window.refusal("set", "Fix it")).message
    assert "rollback" in (await window.command("help"))["message"]


async def test_the_log_opens_as_a_document(window, project):
    project.agent.play([*FIX, "The sum is right now."])
    await window.command("set", GOAL)
    await window.reaches("done")
    await window.command("log", "1")
    document = await window.shown()
    assert document.suffix == ".md" and "The sum is right now." in document.read_text(encoding="utf-8")
