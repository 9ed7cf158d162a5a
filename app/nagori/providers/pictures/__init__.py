"""The protocols of services that make pictures."""
