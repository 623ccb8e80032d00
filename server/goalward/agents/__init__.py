"""The agents that Goalward drives: ACP programs and the editor's chat."""
