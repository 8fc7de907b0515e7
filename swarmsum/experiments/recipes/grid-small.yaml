# A grid that shows the whole report in a few minutes. It is too small to rank optimizers.
data:
  path: aclsum
  sections: [abstract]
model:
  - selector
  - {name: pointer-generator, space: {hidden_size: 48, epochs: 8, beam_size: [1, 2]}}
optimizer: [pso, random]
seed: [0, 1]
budget: {trials: 10}
search: {finalists: 2, fresh_seeds: 1, halving_factor: 2}
