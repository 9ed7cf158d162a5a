"""Typed data, errors, protocols and the feature interface. No I/O."""
