# The main table: every method on the three maze2d tasks, sized for two CPU cores.
name: offline_maze2d
seeds: [0, 1, 2]
protocols: [minari, d4rl, d4rl-multi]
tasks:
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2}
  - {name: medium, dataset: D4RL/pointmaze/medium-v2}
  - {name: large, dataset: D4RL/pointmaze/large-v2}
methods:
  # The papers' own losses and actors, at about 20 CPU-seconds a run.
  - qrl-published
  - crl-published
  - iql-published
  - td3-her-published
  - msg-published
  # gcbench's variants of their critics, under one policy.
  - {name: qrl, policy: rollout}
  - {name: crl, policy: rollout}
  - {name: iql, policy: rollout}
  - {name: td3-her, policy: rollout}
  - gcbc
  - fpg-offline
  - fpg
  # Controls and references.
  - no-critic
  - straight-line
  - random
  - expert
  - oracle
