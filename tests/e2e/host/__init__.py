"""`goalward` in a shell, on VS Code's real Agent Host, with no browser."""
