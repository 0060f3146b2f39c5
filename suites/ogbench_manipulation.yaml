# OGBench's single cube, under its own protocol, on a fifth of the data.
name: ogbench_manipulation
seeds: [0, 1, 2]
episodes: 250
tasks:
  - {name: cube-single-play, dataset: ogbench/cube-single-play-v0, recipe: {episodes: 200}}
methods:
  - errands
  - random
