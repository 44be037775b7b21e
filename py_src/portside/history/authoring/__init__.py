"""The commands that write a porter project."""
