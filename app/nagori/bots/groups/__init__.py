"""What a running bot does for its groups: its rounds, and the members' commands."""
