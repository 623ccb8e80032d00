"""The way in for editors."""
