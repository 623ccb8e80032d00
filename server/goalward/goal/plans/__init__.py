"""Plans: reading their tasks, ticking their boxes, following their edits, and the record of a run."""
