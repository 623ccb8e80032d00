"""The demo's small project and its scripted agent."""
