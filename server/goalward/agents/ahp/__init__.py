"""The agents in VS Code's Agent Host, driven over the Agent Host Protocol (AHP).

The host has sessions, each with one chat or more. Every client subscribes to the channels that it cares
about, gets a snapshot and then every action, its own included. So Goalward is one more client beside the
window, and learns what the user does in the same way as what the agent does.
"""
