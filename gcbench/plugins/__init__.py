"""Loading users' code, and finding out what it depends on."""
