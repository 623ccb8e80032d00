"""What a task's row in the Goal view opens, with the plan in chats of the scripted host."""

from tests.hooks.extension import Extension
from tests.support.plans import plan_of


async def test_each_task_leads_to_its_own_chat_and_its_own_changes(host, folder, tmp_path):
    async def ask(method, **params):
        return await vscode.ask(method, folder=folder.as_uri(), **params)

    (folder / "PLAN.md").write_text(plan_of("a", "b", "c"))
    (home := tmp_path / "home").mkdir()
    vscode = await Extension(home).launch()
    try:
        vscode.configure({"agent": {"host": host.setting}, "auxiliary": {"goal_judge": {"provider": "none"}}})
        vscode.change_folders(added=[folder])
        await vscode.command("plan", "PLAN.md")
        first = await host.prompted(1)
        first.calls("create", {"path": str(folder / "a.txt")})
        (folder / "a.txt").write_text("a")
        first.ends()
        await host.prompted(2)
        status = await vscode.reaches("active", position="task 2 of 3", phase="working")

        assert [task["begun"] for task in status["tasks"]] == [True, True, False]
        done, working, to_come = [await ask("chat", task=task) for task in "123"]
        assert None not in (done, working) and done != working == await ask("chat")
        assert to_come is None
        assert await ask("versions", task="1", path="a.txt") == [None, "a"]
        assert "a.txt" in await ask("changed", task="1")
        assert "a.txt" not in await ask("changed", task="2")
    finally:
        await vscode.close()


async def test_a_new_plans_chat_is_shown_once_the_host_lists_it(vscode, host, folder):
    (folder / "PLAN.md").write_text(plan_of("a"))
    await vscode.command("plan", "PLAN.md")
    listed, empty_listings = host.listed, [[], [], []]
    host.listed = lambda: empty_listings.pop() if empty_listings else listed()
    shown = await vscode.ask("chat", folder=folder.as_uri())
    assert not empty_listings and shown == (await host.prompted(1)).session
