"""The dialects of Claude Code and Codex, whose hooks come from one plugin."""
