"""The off-the-record chat."""
