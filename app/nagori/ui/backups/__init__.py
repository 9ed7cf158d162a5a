"""The window's part in backups and history."""
