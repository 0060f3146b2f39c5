# Each critic under each policy, which separates the worth of a critic from the worth of its policy.
name: maze2d_policies
seeds: [0, 1, 2]
protocols: [d4rl, d4rl-multi]
tasks:
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2}
  - {name: medium, dataset: D4RL/pointmaze/medium-v2}
  - {name: large, dataset: D4RL/pointmaze/large-v2}
methods:
  - {name: qrl-actor, algo: qrl, policy: actor, params: {steps: 6000, step_share: 0.5}}
  - {name: qrl-awr, algo: qrl, policy: awr}
  - {name: qrl-rollout, algo: qrl, policy: rollout}
  - {name: qrl-mppi, algo: qrl, policy: mppi}
  - {name: crl-actor, algo: crl, policy: actor}
  - {name: crl-awr, algo: crl, policy: awr}
  - {name: crl-rollout, algo: crl, policy: rollout}
  - {name: crl-mppi, algo: crl, policy: mppi}
  - {name: iql-actor, algo: iql, policy: actor}
  - {name: iql-awr, algo: iql, policy: awr}
  - {name: iql-rollout, algo: iql, policy: rollout}
  - {name: iql-mppi, algo: iql, policy: mppi}
  - {name: td3-her-actor, algo: td3-her, policy: actor}
  - {name: td3-her-awr, algo: td3-her, policy: awr}
  - {name: td3-her-rollout, algo: td3-her, policy: rollout}
  - {name: td3-her-mppi, algo: td3-her, policy: mppi}
  - no-critic
  - straight-line
