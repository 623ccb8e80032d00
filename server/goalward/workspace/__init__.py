"""The user's folder: its repository, its paths and which of them are watched."""
