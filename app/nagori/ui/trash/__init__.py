"""The window's part in the trash and erasing."""
