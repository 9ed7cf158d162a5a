"""The window's side of other AI tools and editors."""
