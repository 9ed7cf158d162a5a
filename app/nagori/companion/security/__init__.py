"""Everything that may act or listen, and how each is revoked."""
