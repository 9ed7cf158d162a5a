"""Group scenes in the window."""
