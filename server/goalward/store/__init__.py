"""Goals in SQLite, the pages for editors, and file locks."""
