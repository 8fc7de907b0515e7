# The selector, with its features chosen by the swarm, in a few minutes on two cores.
data:
  path: cspubsum
model: selector
optimizer: ant-colony
budget: {trials: 60, minutes: 9.5}
search: {validation_examples: null, fresh_seeds: 1}
