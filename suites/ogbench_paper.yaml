# OGBench's six baselines at the paper's sizes and settings. It needs a GPU or Slurm; `--dry-run` shows the cost.
name: ogbench_paper
seeds: 0-7
episodes: 250
params: {steps: 1_000_000, batch_size: 1024, width: 512, lr: 3e-4, anneal: false, target_rate: 0.005}
tasks:
  - name: pointmaze-medium-navigate
    dataset: ogbench/pointmaze-medium-navigate-v0
    overrides: &point {gciql: {alpha: 0.003}, qrl-ogbench: {alpha: 0.0003}, crl-ogbench: {alpha: 0.03}}
  - {name: pointmaze-large-navigate, dataset: ogbench/pointmaze-large-navigate-v0, overrides: *point}
  - name: pointmaze-giant-navigate
    dataset: ogbench/pointmaze-giant-navigate-v0
    params: {discount: 0.995}
    overrides: *point
  - {name: pointmaze-teleport-navigate, dataset: ogbench/pointmaze-teleport-navigate-v0, overrides: *point}
  - name: pointmaze-medium-stitch
    dataset: ogbench/pointmaze-medium-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *point
  - name: pointmaze-large-stitch
    dataset: ogbench/pointmaze-large-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *point
  - name: pointmaze-giant-stitch
    dataset: ogbench/pointmaze-giant-stitch-v0
    params: {discount: 0.995, actor_random_share: 0.5}
    overrides: *point
  - name: pointmaze-teleport-stitch
    dataset: ogbench/pointmaze-teleport-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *point
  - name: antmaze-medium-navigate
    dataset: ogbench/antmaze-medium-navigate-v0
    overrides: &ant {gciql: {alpha: 0.3}, qrl-ogbench: {alpha: 0.003}, crl-ogbench: {alpha: 0.1}}
  - {name: antmaze-large-navigate, dataset: ogbench/antmaze-large-navigate-v0, overrides: *ant}
  - name: antmaze-giant-navigate
    dataset: ogbench/antmaze-giant-navigate-v0
    params: {discount: 0.995}
    overrides: *ant
  - {name: antmaze-teleport-navigate, dataset: ogbench/antmaze-teleport-navigate-v0, overrides: *ant}
  - name: antmaze-medium-stitch
    dataset: ogbench/antmaze-medium-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *ant
  - name: antmaze-large-stitch
    dataset: ogbench/antmaze-large-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *ant
  - name: antmaze-giant-stitch
    dataset: ogbench/antmaze-giant-stitch-v0
    params: {discount: 0.995, actor_random_share: 0.5}
    overrides: *ant
  - name: antmaze-teleport-stitch
    dataset: ogbench/antmaze-teleport-stitch-v0
    params: {actor_random_share: 0.5}
    overrides: *ant
  - name: cube-single-play
    dataset: ogbench/cube-single-play-v0
    overrides: &arm {gciql: {alpha: 1}, qrl-ogbench: {alpha: 0.3}, crl-ogbench: {alpha: 3}, hiql: {subgoal_steps: 10}}
  - {name: cube-double-play, dataset: ogbench/cube-double-play-v0, overrides: *arm}
  - {name: scene-play, dataset: ogbench/scene-play-v0, overrides: *arm}
  - {name: puzzle-3x3-play, dataset: ogbench/puzzle-3x3-play-v0, overrides: *arm}
methods:
  - {name: gcbc-ogbench, params: {actor_random_share: 0}}
  - gcivl
  - gciql
  - {name: qrl-ogbench, params: {components: 64, scale: 1, multiplier_lr: 3e-4}}
  - {name: crl-ogbench, params: {latent_size: 512}}
  - hiql
  - random
