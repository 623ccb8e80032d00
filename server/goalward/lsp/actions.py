"""What a lens, a code action or a quick fix does when it is picked."""

from lsprotocol import types

from goalward.goal.state import CHOICES, Question
from goalward.lsp.messages import label

Action = types.Command | types.CodeAction


def command(title: str, name: str, folder_uri: str | None, **arguments: str | bool) -> types.Command:
    folder = {"folder": folder_uri} if folder_uri else {}
    return types.Command(title=label(title), command=f"goalward.{name}", arguments=[folder | arguments])


def answers(question: Question, folder_uri: str) -> list[types.Command]:
    """Each title repeats the question, since a menu may hold the choices of several."""
    return [
        command(f"{title}: {question.text}", "answer", folder_uri, text=f"{choice} {question.id}")
        for choice, title in CHOICES[question.kind].items()
    ]


def replacement(title: str, uri: str, where: types.Range, text: str) -> types.CodeAction:
    return types.CodeAction(label(title), edit=types.WorkspaceEdit({uri: [types.TextEdit(where, text)]}))
