"""The way in for the agent's goal tools."""
