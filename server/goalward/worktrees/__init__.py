"""A goal's worktree: making it, setting it up, merging its work and removing it."""
