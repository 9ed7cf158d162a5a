"""Asking for a reminder or a task in a chat."""
