# The QRL paper's online Fetch tasks, from states and from images, at budgets for two CPU cores.
name: online_fetch
seeds: [0, 1, 2]
params: {lr: 3e-3, width: 64, frequencies: 0, evenness: 0}
tasks:
  - name: reach
    env: FetchReach-v4
    collect: {<<: &explore {horizon: 25, noise: 0.4, random_share: 0.1}, steps: 6_000, random_steps: 2_000}
    params: {steps: 1_500}
  - name: push
    env: FetchPush-v4
    collect: {<<: &objects {<<: *explore, still_share: 0.1, augment: true}, steps: 300_000, random_steps: 12_000}
    params: {steps: 32_000}
  - name: slide
    env: FetchSlide-v4
    collect: {<<: *objects, steps: 30_000, random_steps: 10_000}
    params: {steps: 4_000}
  - name: reach-images
    env: FetchReach-v4
    images: true
    collect: {<<: *explore, horizon: 20, steps: 10_000, random_steps: 3_000}
    params: {steps: 3_500, batch_size: 64, lr: 2e-3}
    overrides: &from_images  # cloning is what teaches the encoder where the gripper is
      qrl: {extraction: model, span: 1, cloning_weight: 10, future_discount: 0.85, actor_lr: 2e-3}
      ddpg-her: &exact {tolerance: 0, cloning_weight: 10, future_discount: 0.85}
      ddpg-her-mrn: *exact
      ddpg-her-iqe: *exact
  - name: push-images
    env: FetchPush-v4
    images: true
    collect: {<<: *explore, steps: 5_000, random_steps: 3_000}
    params: {steps: 1_000, batch_size: 64}
    overrides: *from_images
methods:
  - name: qrl
    params:
      {head: iqe, component_size: 8, scale: 2, offset: 12, beta: 0.2, span: 3, goal_weight: 1,
       extraction: advantage, cloning_weight: 1, future_discount: 0.95, actor_lr: 3e-3}
  - {name: crl, params: {discount: 0.9, cloning_weight: 0.5, position_noise: 0, state_noise: 0}}
  - {name: gcbc, params: {discount: 0.9}}
  - name: ddpg-her
    algo: q-learning
    params:
      &ddpg {activation: relu, discount: 0.93, tolerance: 2, random_share: 0.1, future_discount: 0.9,
             action_weight: 0.1}
  - {name: ddpg-her-mrn, algo: q-learning, params: &mrn {<<: *ddpg, head: mrn, activation: silu, scale: 3, goal_sees_state: true}}
  - {name: ddpg-her-iqe, algo: q-learning, params: {<<: *mrn, head: iqe}}
  - random
