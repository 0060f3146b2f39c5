# OGBench's eight point mazes, under its own protocol: five tasks of 50 episodes.
name: ogbench_pointmaze
seeds: [0, 1, 2]
episodes: 250
tasks:
  - {name: medium-navigate, dataset: ogbench/pointmaze-medium-navigate-v0}
  - {name: large-navigate, dataset: ogbench/pointmaze-large-navigate-v0}
  - {name: giant-navigate, dataset: ogbench/pointmaze-giant-navigate-v0}
  - {name: teleport-navigate, dataset: ogbench/pointmaze-teleport-navigate-v0}
  - {name: medium-stitch, dataset: ogbench/pointmaze-medium-stitch-v0}
  - {name: large-stitch, dataset: ogbench/pointmaze-large-stitch-v0}
  - {name: giant-stitch, dataset: ogbench/pointmaze-giant-stitch-v0}
  - {name: teleport-stitch, dataset: ogbench/pointmaze-teleport-stitch-v0}
methods:
  - waypoints
  - random
  - straight-line
  - expert
