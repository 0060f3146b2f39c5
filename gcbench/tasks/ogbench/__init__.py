"""OGBench's state-based tasks, in the environments of the `ogbench` package."""
