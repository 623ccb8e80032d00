"""The user's folder: checkpoints, boundaries, branches and processes."""
