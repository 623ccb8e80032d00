"""What only VS Code has."""
