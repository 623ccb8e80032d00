"""Goal files as they are edited."""
