# Our best on CNN/DailyMail, with nothing pretrained.
data:
  path: cnn-dailymail
model: trimmer
optimizer: pso
threads: 1
budget: {trials: 16}
search:
  train_examples: 1500
  validation_examples: 500
  decode_only_every: 2
  finalists: 1
  fresh_seeds: 1
space:
  epochs: 1.5
  hidden_size: 64
  learning_rate: {low: 3e-3, high: 1e-2, log: true}
  dropout: {low: 0.1, high: 0.4}
