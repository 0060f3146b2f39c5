# Two of OGBench's ant mazes, under its own protocol: five tasks of 50 episodes.
name: ogbench_antmaze
seeds: [0, 1, 2]
episodes: 250
tasks:
  - {name: large-navigate, dataset: ogbench/antmaze-large-navigate-v0}
  - {name: giant-stitch, dataset: ogbench/antmaze-giant-stitch-v0}
methods:
  - name: waypoints  # the ant's one setting
    params: {steps: 20_000, width: 192, lr: 3e-3, span: 10, haste: 5, caution: 8}
  - straight-line
  - expert
