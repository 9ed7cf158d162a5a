"""Pictures and selfies: the service that makes them, and where they are kept."""
