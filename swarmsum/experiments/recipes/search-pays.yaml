# Whether searching beats the defaults, and the guided swarms beat TPE and random search.
data:
  path: cspubsum
  sample: {train: 1000, validation: 300}
model:
  - selector
  - {name: pointer-generator, space: {epochs: 1, hidden_size: [32, 48, 64], beam_size: [1, 2]}}
optimizer: [pso, whale, ant-colony, tpe, random]
seed: [0, 1, 2, 3, 4]
budget: {trials: 20}
search: {validation_examples: 150, halving_factor: 2, finalists: 2, fresh_seeds: 1}
