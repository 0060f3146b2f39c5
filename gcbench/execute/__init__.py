"""Where jobs run: local workers and Slurm."""
