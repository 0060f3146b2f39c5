# A quick suite to gate on. In the hairpin, most starts lie behind a wall from the goal: there `no-critic` fails,
# and so does a method whose critic is broken.
name: ci
seeds: [0, 1, 2]
data: generate
protocols: [d4rl]
params: {width: 48, world.steps: 800, rollout.steps: 500, rollout.width: 64, rollout.lr: 8e-3}
tasks:
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2}
  - name: hairpin
    maze: |
      ######
      #G...#
      ####.#
      #....#
      #....#
      ######
    recipe: {steps: 100_000}
    horizon: 400
methods:
  - {name: qrl, algo: qrl, params: {steps: 1200}}
  - {name: crl, algo: crl, params: {steps: 1000, discount: 0.98}}
  - {name: iql, algo: iql, params: {steps: 1200}}
  - {name: fpg, algo: fpg, params: {steps: 1200, lr: 4e-3, goals: 24, horizon: 240, batch_size: 512, updates: 12}}
  - straight-line
