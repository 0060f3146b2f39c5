# The QRL paper's MountainCar, where every critic can be held against the true distances.
name: mountain_car
seeds: [0, 1, 2]
protocols: [hilltop, nine-goals]
params: {evenness: 1, lr: 3e-3, wavelength: 20, world.span: 5}
tasks:
  - {name: car, dataset: gcbench/mountaincar/random-v1}
methods:
  - name: qrl
    params:
      <<: &qrl {lr: 4e-3, wavelength: 8, span: 4, scale: 20, offset: 150, beta: 0.04, epsilon: 0.5}
      steps: 22_000
      width: 96
      frequencies: 48
      latent_size: 128
      component_size: 4
      leak: 0.3
  - {name: qrl-published, params: {steps: 25_000, critics: 1, multiplier_lr: 0.3, offset: 150, beta: 0.04}}
  - name: qrl-latent  # the paper's head, and its greedy step through a latent model
    algo: qrl
    policy: actor
    params: {<<: *qrl, steps: 10_000, head: iqe, component_size: 8, scale: 10, epsilon: 0.25, step_share: 0.5}
  - {name: qrl-symmetric, algo: qrl, params: {<<: *qrl, steps: 16_000, head: symmetric, scale: 10}}
  - name: q-learning
    params: &q {steps: 16_000, tolerance: 3, discount: 0.98, future_discount: 0.98}
  - name: q-learning-iqe  # this and the next two do better by their own best action than through the model
    algo: q-learning
    policy: actor
    params: {<<: *q, steps: 8_000, head: iqe, scale: 10, wavelength: 12, tolerance: 1}
  - name: crl
    policy: actor
    params: &crl {steps: 12_000, discount: 0.98, position_noise: 0, state_noise: 0}
  - {name: crl-iqe, algo: crl, policy: actor, params: {<<: *crl, steps: 9_000, energy: iqe, batch_size: 128}}
  - dataset-oracle
  - oracle
