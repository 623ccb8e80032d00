"""Taking changes back. `undoing` works out the result, and `rollback` writes and records it."""
