"""OGBench's datasets: its files, and its recipes."""
