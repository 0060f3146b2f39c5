# OGBench's six baselines at a size for one core. Each body has one setting.
name: ogbench_baselines
seeds: [0, 1, 2]
episodes: 250
tasks:
  - name: pointmaze-medium-navigate
    dataset: ogbench/pointmaze-medium-navigate-v0
    overrides: &point  # the paper's alphas
      gcivl: &longer {steps: 60_000, lr: 2e-3}
      gciql: {<<: *longer, alpha: 0.003}
      qrl-ogbench: {alpha: 0.0003}
      crl-ogbench: {<<: *longer, alpha: 0.03}
      hiql: *longer
  - {name: pointmaze-large-navigate, dataset: ogbench/pointmaze-large-navigate-v0, overrides: *point}
  - name: antmaze-medium-navigate
    dataset: ogbench/antmaze-medium-navigate-v0
    params: {steps: 30_000, width: 128, lr: 2e-3, emphasis: 6, frequencies: 16}
    overrides:  # the paper chooses alpha for each dataset, and these are for gcbench's walker
      gcivl: {steps: 45_000}
      gciql: {steps: 45_000, alpha: 0.06}
      qrl-ogbench: {alpha: 0.02}
      crl-ogbench: {alpha: 0.3}
methods:
  - gcbc-ogbench
  - gcivl
  - gciql
  - qrl-ogbench
  - crl-ogbench
  - hiql
  - random
  - straight-line
