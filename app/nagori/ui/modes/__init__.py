"""The window's side of modes, flows and delegated tasks."""
