"""The command table, from which the chat, shell and LSP surfaces come."""
