"""Goals in SQLite, and who owns each folder."""
