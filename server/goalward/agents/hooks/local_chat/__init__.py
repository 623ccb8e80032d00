"""VS Code's own chat agent, driven through its hooks."""
