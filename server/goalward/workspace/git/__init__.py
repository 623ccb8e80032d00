"""Reading the user's repository, and committing in it."""
