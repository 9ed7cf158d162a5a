"""The settings of group context, and the memories of groups and other people."""
