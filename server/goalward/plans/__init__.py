"""Plans: reading their files, following their edits, and which task is next. No I/O and no clock."""
