"""Text for the editor's own widgets."""

from lsprotocol import types

from goalward.commands.request import Reply, Request
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Goal, Paused
from goalward.goal.text import one_line
from goalward.lsp.client import Client
from goalward.views.escape import terminal
from goalward.views.headline import headline, mark, result
from goalward.views.status import progress_text, tokens_text

LABEL_CHARS = 100


def plain(text: str) -> str:
    """Terminal editors obey escapes, and VS Code turns `[label](target)` in a message into a link."""
    return terminal(text).replace("](", "] (")


def label(text: str, limit: int = LABEL_CHARS) -> str:
    return plain(one_line(text, limit))


def brief_status(goal: Goal) -> str:
    """The status to show beside the objective. It leaves out the reason, which a diagnostic gives."""
    status = goal.status
    cause = f" ({status.cause})" if isinstance(status, Paused) else ""
    state = headline(goal) if result(goal) else f"{status.kind}{cause}"
    return f"{mark(goal)} {state} · {progress_text(goal, brief=True)} · {tokens_text(goal)}"


def show_message(client: Client, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
    client.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, plain(text)))


class ChatAnswers:
    """Shows the answer to a command that was typed in VS Code's chat, when this server's editor is another
    one.
    """

    def __init__(self, client: Client) -> None:
        self._client = client

    def show_answer(self, request: Request, reply: Reply) -> None:
        show_message(self._client, reply.text)

    def show_refusal(self, error: GoalwardError) -> None:
        show_message(self._client, str(error), types.MessageType.Error)
