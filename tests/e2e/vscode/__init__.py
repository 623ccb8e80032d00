"""The built extension in real VS Code, whose own chat agent and judge run on the scripted model."""
