# The QRL paper's planners and ensembles on maze2d: MPPI, trajectory diffusion and MSG.
name: maze2d_planning
seeds: [0, 1, 2]
protocols: [d4rl, d4rl-multi]
tasks:
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2}
  - {name: medium, dataset: D4RL/pointmaze/medium-v2}
  - {name: large, dataset: D4RL/pointmaze/large-v2}
methods:
  - {name: mppi-qrl, algo: qrl, policy: mppi}
  - {name: diffuser, algo: diffuser, policy: unguided}
  - {name: diffuser-qrl, algo: qrl, policy: guided}
  - {name: diffuser-controller, algo: diffuser, policy: controller}
  - name: msg  # on the goals that the data's collector pursued, which it reached at 13 strides
    algo: msg
    policy: actor
    params: {relabel: false, tolerance: 14}
  - {name: msg-her, algo: msg, policy: actor}
  - {name: mppi-true}
  - no-critic
  - straight-line
