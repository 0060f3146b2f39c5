"""Figures of a task's ground, drawn from the traces beside the records."""
