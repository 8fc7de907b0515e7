# A small Transformer with copying, for `swarmsum train`: under 15 minutes on one core.
data:
  path: cspubsum
model: transformer
space:
  epochs: 6
  min_length: 65
