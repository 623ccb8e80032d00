"""Names, patterns and boundaries."""
