"""Hand-offs: keeping them, sending them to another AI, and carrying them in a brain."""
