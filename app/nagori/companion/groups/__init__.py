"""Learning from groups, summing up their days, and managing what is known of others."""
