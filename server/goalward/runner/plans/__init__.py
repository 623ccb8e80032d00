"""Running a plan: its file, its own steps, and the worktrees of tasks that run at once."""
