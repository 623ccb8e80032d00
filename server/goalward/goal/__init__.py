"""What a goal is: its types, syntax and rules. No I/O and no clock."""
