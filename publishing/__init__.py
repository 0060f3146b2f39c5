"""Keeps results/reference, and the tables that the manual quotes from it."""
