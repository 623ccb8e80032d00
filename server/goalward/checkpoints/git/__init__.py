"""Recognising the changes that a pull, merge, rebase or branch switch brought into the folder."""
