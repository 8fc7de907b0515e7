# The highlights paper that makes each named entity one token. Needs the entities extra.
# It needs a GPU.
data:
  path: cspubsum
model: pointer-generator
space:
  vocabulary_size: 50000
  min_word_examples: 1
  max_source_tokens: 400
  max_summary_tokens: 100
  hidden_size: 256
  attention: additive
  input_feeding: true
  tie_embeddings: false
  source_cues: false
  batch_size: 16
  cell: lstm
  layers: 1
  prefix_bias: false
  dropout: 0
  training_optimizer: adagrad
  learning_rate: 0.15
  schedule: constant
  warm_up: 0
  coverage_weight: 1
  coverage_start: 0.98
  beam_size: 4
  block_ngrams: 0
  min_length: 35
  max_length: 120
  embedding_size: 128
  gradient_clip: 1.2
  epochs: 40
  entities: merge
  cleaning: [digits, symbols, lowercase]
