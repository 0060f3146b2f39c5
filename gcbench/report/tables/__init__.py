"""Scoreboards worded as tables, which `formats` then lays out."""
