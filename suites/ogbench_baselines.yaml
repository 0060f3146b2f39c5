# OGBench's six baselines with the paper's settings, at a size for one core.
name: ogbench_baselines
seeds: [0, 1, 2]
episodes: 250
tasks:
  - name: pointmaze-medium-navigate
    dataset: ogbench/pointmaze-medium-navigate-v0
    overrides: {gciql: {alpha: 0.003}, qrl-ogbench: {alpha: 0.0003}, crl-ogbench: {alpha: 0.03}}
methods:
  - gcbc-ogbench
  - gcivl
  - gciql
  - qrl-ogbench
  - crl-ogbench
  - hiql
  - random
  - straight-line
