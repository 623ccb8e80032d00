"""The user's settings, and where they and the state live."""
