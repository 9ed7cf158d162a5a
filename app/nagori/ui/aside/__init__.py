"""A chat in a window of its own."""
