"""The window's side of scheduled jobs."""
