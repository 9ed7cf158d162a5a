"""The window's part in help."""
