"""What is known of groups and of their members, who are told apart by id."""
