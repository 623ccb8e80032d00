"""The way in for the editor's chat hooks."""
