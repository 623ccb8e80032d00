"""The commands that Goalward runs, and the processes that a goal leaves or waits for."""
