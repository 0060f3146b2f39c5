# Score against compute: the published forms at 1, 4 and 16 times their updates, on data by D4RL's recipe.
# Draw it with `gcbench plot DIR --kind ablation-cpu --published`.
name: maze2d_scaling
seeds: [0, 1, 2]
protocols: [d4rl, d4rl-multi]
tasks:
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2, recipe: {routes: shortest}}
  - {name: medium, dataset: D4RL/pointmaze/medium-v2, recipe: {routes: shortest}}
  - {name: large, dataset: D4RL/pointmaze/large-v2, recipe: {routes: shortest}}
methods:
  - {name: qrl-published, vary: {steps: [12_000, 48_000, 192_000]}}
  - {name: crl-published, vary: {steps: [20_000, 80_000, 320_000]}}
  - straight-line
