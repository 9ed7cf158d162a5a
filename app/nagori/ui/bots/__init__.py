"""The window's side of the bots."""
