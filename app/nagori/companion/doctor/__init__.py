"""Checks of what Nagori needs, and the report that can be sent with a bug."""
