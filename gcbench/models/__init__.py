"""What is learned from a dataset once, and shared between rows."""
