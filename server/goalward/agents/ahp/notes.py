"""Goalward's own words in a chat, which no model reads or answers.

A client cannot write a reply. But the host handles `/rename` itself, and with no name after it does nothing
except keep the turn. VS Code shows a turn that the system began by its label, so the label is the note.
"""

from goalward.agents.ahp.chat import MARK, NOTE, Chat
from goalward.agents.ahp.connection import Connection
from goalward.agents.ahp.discovery import HostFinder
from goalward.agents.fields import field, text

DOES_NOTHING = "/rename"


def link_to(conversation: str) -> str:
    """VS Code opens such a link in its chat panel."""
    harness, _, name = conversation.partition(" ")[0].partition(":/")
    return f"agent-host-session://{harness}/{name}"


async def write_note(chat: Chat, markdown: str, *, left: bool = False) -> bool:
    """Writes the note, or returns False if it would be in the user's way.

    A note sets a standing queue moving, and takes "Try Again" away from a failed turn. That button does not
    matter in a chat that the goal has `left`.
    """
    await chat.round_trip()
    if chat.turn or chat.queued or chat.steering or (chat.failed and not left):
        return False
    meta = {MARK: True, NOTE: markdown}
    message = {"text": DOES_NOTHING, "origin": {"kind": "systemNotification"}, "_meta": meta, **chat.choices}
    key = chat.queue(message)
    await chat.round_trip()
    if chat.failed:
        chat.move_queue()
        await chat.round_trip()
    if overtaken := key in chat.queued:
        chat.withdraw(key)
    return not overtaken


async def leave_note(finder: HostFinder, conversation: str, markdown: str, *, left: bool = False) -> None:
    """Writes a note in a chat that this process does not have open.

    Raises GoalwardError if the host or the chat is gone.
    """
    connection = await Connection.open(finder)
    try:
        session, _, uri = conversation.partition(" ")
        state = await connection.subscribe(session, lambda _: None)
        chat = Chat(connection, uri or text(state, "defaultChat"))
        await connection.subscribe(
            chat.uri,
            lambda heard: None if field(heard, "rejectionReason") else chat.apply(field(heard, "action")),
            view={"turns": 5},
        )
        await write_note(chat, markdown, left=left)
    finally:
        await connection.close()
