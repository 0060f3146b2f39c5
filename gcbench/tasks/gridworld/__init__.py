"""The f-PG paper's gridworld."""
