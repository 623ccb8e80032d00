"""The agents that Goalward drives: ACP programs and the editor's chat."""

# Why a turn stands still. The extension knows this reason by its words.
WAITS_IN_CHAT = "The agent waits for you in the chat."
