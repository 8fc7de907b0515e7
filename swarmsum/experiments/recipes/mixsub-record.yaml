# Our best on MixSub: the trimmer, over a frozen MiniLM. Needs the pretrained extra.
data:
  path: mixsub
model: trimmer
optimizer: pso
threads: 1
budget: {trials: 10}
# One training, on everything. The search is over its decoding.
search: {validation_examples: null, fresh_seeds: 0}
space:
  embeddings: contextual
  encoder: sentence-transformers/all-MiniLM-L6-v2
  epochs: 3
  hidden_size: 96
  learning_rate: 0.005
  dropout: 0.3
