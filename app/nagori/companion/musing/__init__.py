"""Having a model write echoes, the journal and the biography: when asked, or when idle."""
