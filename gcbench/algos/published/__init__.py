"""Methods as their papers give them: one-step transitions, whole states as goals, and their own actors."""
