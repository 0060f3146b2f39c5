"""MountainCar on a grid, where the true distances are known."""
