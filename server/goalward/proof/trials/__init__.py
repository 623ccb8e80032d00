"""Running the user's checks on other trees, away from the user's folder."""
