"""Datasets: the Minari store, files of other tools, flat walks and goal sampling."""
