"""Prompt assembly: pure functions from a character, a chat and pieces to a request."""
