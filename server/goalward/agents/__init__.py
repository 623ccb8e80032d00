"""The agents that Goalward drives: ACP programs and the editor's chat."""

# Why a turn stands still, when the chat does not say what it asks.
WAITS_IN_CHAT = "The agent waits for you in the chat."
