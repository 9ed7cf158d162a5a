"""The window's part in a brain folder."""
