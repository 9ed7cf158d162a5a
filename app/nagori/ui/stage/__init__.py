"""Staging: the portrait beside a chat, the picture behind it, and quick replies."""
