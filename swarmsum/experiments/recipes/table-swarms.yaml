# The metaheuristics paper's Table 1, with random search beside it, at a size for two cores.
data:
  path: cnn-dailymail
  sample: {train: 6000, validation: 200, test: 1000}
model: [coverage, transformer, pointer-generator]
optimizer:
  - {name: whale-classic, population: 4}
  - {name: pso-classic, population: 4}
  - {name: ant-colony-classic, population: 4}
  - random
seed: [0, 1, 2]
budget: {trials: 12}
# As in the paper, every trial is a whole training.
search:
  train_examples: 600
  validation_examples: 50
  early_stopping: false
  decode_only_every: 0
  finalists: 1
  fresh_seeds: 1
space: {epochs: 1, max_source_tokens: 200, beam_size: [1, 2]}
