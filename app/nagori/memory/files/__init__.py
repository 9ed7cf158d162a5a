"""A memory as JSON files in always-accompany's layout, and back. Nothing here touches the disk."""
