"""A whole goal, in the shapes of the Claude harness. The real one refuses to run as root."""

import json

from tests.e2e.vscode.pricing_project import CHECK, COUPON, FIXED, OBJECTIVE, ROUNDING, Project
from tests.support.waiting import eventually


def uses(chat, tool, given, *, asking=False, **started):
    """Claude's calls are ready at once. One that needs approval is then made ready again."""
    named = {"toolCallId": f"toolu_{len(chat.turn['responseParts'])}_{chat.turn['id']}"}
    chat.says("Next.")
    chat.emit("chat/toolCallStart", **named, toolName=tool, **started)
    chat.emit("chat/toolCallReady", **named, toolInput=given, confirmed="not-needed")
    if asking:
        chat.emit("chat/toolCallReady", **named, toolInput=given)
    return named


def fixes(chat, project, bug):
    given = {"file_path": str(project.source), "old_string": bug[0], "new_string": bug[1]}
    named = uses(chat, "Edit", json.dumps(given))
    project.source.write_text(project.source.read_text().replace(*bug))
    chat.emit("chat/toolCallComplete", **named, result={"success": True})


async def test_a_false_claim_and_then_done_and_proven(host, vscode, folder):
    folder.rmdir()
    project = Project(folder)
    chat = host.new_chat(folder, provider="claude", permissionMode="default")
    chat.types(f'/goalward {OBJECTIVE} --check "{CHECK}"')
    await host.prompted(1)
    client = (await chat.gets("session/activeClientSet"))["activeClient"]["clientId"]

    fixes(chat, project, ROUNDING)
    claim = json.dumps({"status": "complete", "evidence": "I ran nothing."})
    uses(chat, "goalward_update_goal", claim, asking=True, contributor={"kind": "client", "clientId": client})
    assert (await chat.gets("chat/toolCallComplete"))["result"]["success"]
    chat.ends()

    await host.prompted(2)
    fixes(chat, project, COUPON)
    ran = uses(chat, "Bash", CHECK, asking=True, _meta={"toolKind": "terminal"})
    await eventually(lambda: chat.received[-1].items() >= (ran | {"approved": True}).items(), "the approval")
    chat.emit("chat/toolCallComplete", **ran, result={"success": True})
    chat.ends()

    await vscode.reaches("done", proof="proven", turns_used=2)
    await chat.is_told("done, proven")
    turns = (await vscode.goal(folder))["turns"]
    assert [[(file["path"], file["author"]) for file in turn["files"]] for turn in turns] == [
        [("pricing.py", "agent")]
    ] * 2
    assert [turn["outcome"] for turn in turns] == ["continue", "done"]
    assert len(vscode.questions) == 1, "the failing check answered the false claim"
    assert project.source.read_text() == FIXED
    assert not any(status["questions"] for status in vscode.statuses)
