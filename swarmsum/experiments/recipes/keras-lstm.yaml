# The Keras model on the embedded papers. Needs the keras extra.
data:
  path: aclsum
  sections: [abstract]
model: keras-lstm
budget: {trials: 12}
space:
  epochs: 20
