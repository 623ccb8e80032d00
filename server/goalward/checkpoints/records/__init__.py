"""What is stored for a goal: its latest snapshot, its labelled steps with their totals, and its log."""
