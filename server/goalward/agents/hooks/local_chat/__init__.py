"""The dialect of VS Code's Local chat. With `lsp/vscode/local_chat.py`, it goes when that chat does."""
