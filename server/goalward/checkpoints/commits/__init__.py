"""Committing the agent's work and nobody else's, and what a plan's tasks need for that."""
