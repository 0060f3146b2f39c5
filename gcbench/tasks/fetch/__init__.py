"""The Fetch arm, from states or from pictures."""
