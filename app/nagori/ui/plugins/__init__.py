"""The window's side of plugins."""
