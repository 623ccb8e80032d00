"""What a lens, a code action or a quick fix does when it is picked."""

from lsprotocol import types

from goalward.goal.state import Question
from goalward.lsp.messages import LABEL_CHARS, label

Action = types.Command | types.CodeAction


def command(title: str, name: str, folder_uri: str | None, **arguments: str | bool) -> types.Command:
    folder = {"folder": folder_uri} if folder_uri else {}
    return types.Command(title=label(title), command=f"goalward.{name}", arguments=[folder | arguments])


def answers(question: Question, folder_uri: str) -> list[types.Command]:
    """Each title repeats the question, since a menu may hold the choices of several."""
    return [
        command(_title(title, question), "answer", folder_uri, text=f"{choice} {question.id}")
        for choice, title in question.choices.items()
    ]


def _title(choice: str, question: Question) -> str:
    """A title that cuts a command off says so, since its harmless start must not pass for the
    whole command.
    """
    title = f"{choice}: {question.text}"
    if question.kind in ("permission", "check", "trust") and (len(title) > LABEL_CHARS or "\n" in title):
        return f"{choice}: (in part; all of {question.id} is on the goal page) {question.text}"
    return title


def replacement(title: str, uri: str, where: types.Range, text: str) -> types.CodeAction:
    return types.CodeAction(label(title), edit=types.WorkspaceEdit({uri: [types.TextEdit(where, text)]}))
