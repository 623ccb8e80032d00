"""Evidence that needs no model: checks and guards."""
