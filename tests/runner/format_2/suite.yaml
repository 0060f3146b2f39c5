name: stored
seeds: [0, 1]
episodes: 4
params: {steps: 8, width: 4, frequencies: 1, latent_size: 4, world: {steps: 4, width: 4, frequencies: 1}, rollout: {steps: 2, width: 4, frequencies: 1}}
tasks:
  - {name: hall, maze: "#####/#G..#/#####", recipe: {steps: 3000}, horizon: 80, protocols: [single-goal]}
methods:
  - qrl
  - {name: mine, algo: ./mine.py}
  - {name: td3-her-online, params: {updates: 2, episodes: 2, capacity: 2}}
  - expert
