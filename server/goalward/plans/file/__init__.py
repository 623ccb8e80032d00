"""A plan's file: reading its tasks, telling which is which after an edit, and ticking its boxes."""
