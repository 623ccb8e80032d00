"""The user's repository, which is only ever read."""
