"""File contents: storing, comparing and merging them. Nothing here knows who made a change."""
