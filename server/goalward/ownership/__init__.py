"""Which goal is a folder's current one, and which process runs it."""
