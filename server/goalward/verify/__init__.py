"""One assessment of work that is already there, with no agent and nothing stored."""
