# A whole study in a few minutes on two cores, on 100 embedded papers.
data:
  path: aclsum
  sections: [abstract]
model: pointer-generator
optimizer: pso
budget: {trials: 20}
space:
  wording: source
  hidden_size: [48, 64, 96]
