# A pointer-generator alone, whose drafts choose whole sentences.
data:
  path: cspubsum
model: pointer-generator
optimizer: pso
threads: 1
budget: {trials: 16}
search:
  train_examples: 1000
  validation_examples: 300
  decode_only_every: 2
  finalists: 1
  fresh_seeds: 1
space:
  wording: source
  epochs: 4
  hidden_size: 96
  learning_rate: {low: 3e-3, high: 1e-2, log: true}
  dropout: {low: 0.05, high: 0.3}
