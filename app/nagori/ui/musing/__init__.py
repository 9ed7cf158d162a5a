"""The window's part in echoes, the journal and the biography."""
