"""A goal's state, shown in the editor."""
