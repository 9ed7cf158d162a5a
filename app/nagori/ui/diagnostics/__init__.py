"""The window's part in diagnostics and the security centre."""
