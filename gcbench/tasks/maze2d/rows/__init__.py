"""The rows of a maze's table that are not trained: its optimum, and controls to compare with."""
