"""The kinds of file that datasets come in, read as plain data."""
