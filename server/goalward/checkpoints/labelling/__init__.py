"""Taking a snapshot, and labelling each change with who made it. `recorder` is the way in."""
