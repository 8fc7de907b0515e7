# Research highlights from abstracts, within 15 minutes on two cores.
data:
  path: cspubsum
model: pointer-generator
optimizer: pso
budget: {minutes: 14.5}
search: {train_examples: 1500, validation_examples: 200, finalists: 2}
space:
  epochs: 3
  hidden_size: [64, 96]
