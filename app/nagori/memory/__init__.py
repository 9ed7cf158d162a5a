"""What a character remembers."""
