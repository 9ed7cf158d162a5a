"""The window's part in the context and its cleanup."""
