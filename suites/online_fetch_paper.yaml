# The QRL paper's online Fetch tasks at its own size, a million steps each. It needs a GPU.
name: online_fetch_paper
seeds: 0-4
params:
  {tolerance: 2, steps: 1e6, batch_size: 256, anneal: false, activation: relu, width: 512, depth: 2, frequencies: 0, evenness: 0}
tasks:
  - {name: reach, env: FetchReach-v4, collect: &million {steps: 1e6, random_steps: 10_000, noise: 0.3}}
  - {name: push, env: FetchPush-v4, collect: *million}
  - {name: slide, env: FetchSlide-v4, collect: *million}
  - name: reach-images
    env: FetchReach-v4
    images: true
    collect: *million
    params: {tolerance: 0}
    overrides: &from_images {qrl: {transition_weight: 10}}
  - {name: push-images, env: FetchPush-v4, images: true, collect: *million, params: {tolerance: 0}, overrides: *from_images}
methods:
  - name: qrl
    params:
      {lr: 1e-4, actor_lr: 3e-5, critics: 2, latent_size: 128, projector_depth: 1, projector_size: 2048, head: iqe,
       component_size: 32, scale: 1, offset: 15, beta: 0.1, span: 1, multiplier: softplus, transition_weight: 0.1,
       cloning_weight: 0, actor_depth: 2}
  - name: crl
    params:
      {lr: 3e-4, latent_size: 64, energy: dot, objective: binary, discount: 0.99, cloning_weight: 0,
       position_noise: 0, state_noise: 0}
  - {name: gcbc, params: {lr: 3e-4}}
  - name: ddpg-her
    algo: q-learning
    params: &ddpg {lr: 1e-3, discount: 0.98, random_share: 0, target_rate: 0.005, action_weight: 0.1, squared_error: true}
  - {name: ddpg-her-mrn, algo: q-learning, params: {<<: *ddpg, head: mrn, scale: 1, goal_sees_state: true}}
  - {name: ddpg-her-iqe, algo: q-learning, params: {<<: *ddpg, head: iqe, scale: 1, goal_sees_state: true}}
