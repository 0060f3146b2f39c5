# The papers' own losses, actors and sizes. It needs a GPU; `--dry-run` shows what it would cost on a CPU.
name: offline_maze2d_paper
seeds: 0-4
protocols: [d4rl, d4rl-multi]
tasks:  # on D4RL's recipe, as the QRL paper's data was
  - {name: umaze, dataset: D4RL/pointmaze/umaze-v2, recipe: {routes: shortest}}
  - {name: medium, dataset: D4RL/pointmaze/medium-v2, recipe: {routes: shortest, steps: 2_000_000}}
  - {name: large, dataset: D4RL/pointmaze/large-v2, recipe: {routes: shortest, steps: 4_000_000}}
methods:
  - name: qrl-paper
    algo: qrl-published
    params:
      {steps: 200_000, batch_size: 4096, width: 1024, latent_size: 256, projector_depth: 2, components: 64,
       component_size: 32, scale: 1, lr: 5e-4, actor_lr: 3e-5, multiplier_lr: 0.01}
  - name: crl-paper  # as the QRL paper ran it on maze2d
    algo: crl-published
    params: {steps: 150_000, batch_size: 1024, width: 1024, lr: 3e-4, actor_lr: 3e-4, anneal: false}
  - name: iql-paper
    algo: iql-published
    params: &one_step {steps: 1e6, width: 256, depth: 2, lr: 3e-4, anneal: false, target_rate: 0.005}
  - {name: td3-her-paper, algo: td3-her-published, params: {<<: *one_step, actor_lr: 3e-4}}
  - name: msg-paper
    algo: msg-published
    params: {<<: *one_step, steps: 2_200_000, critics: 64, depth: 3, actor_lr: 3e-5, cloning_share: 0.023}
  - name: fpg-paper
    algo: fpg
    params:
      {steps: 24_000, lr: 5e-4, anneal: false, width: 256, hold: 1, goals: 6, discount: 0.99, activation: relu, frequencies: 0}
  - no-critic
  - straight-line
