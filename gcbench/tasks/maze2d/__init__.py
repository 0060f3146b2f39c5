"""The point-mass maze."""
