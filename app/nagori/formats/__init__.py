"""Files that other apps write and read."""
