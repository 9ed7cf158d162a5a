"""The protocols that models speak, and the built-in model."""
