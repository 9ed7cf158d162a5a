"""The rules by which memory moves from the tables to the hot, warm and cold layers."""
