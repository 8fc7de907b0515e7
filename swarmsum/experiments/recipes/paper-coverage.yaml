# The metaheuristics paper's base model with coverage.
# It needs a GPU.
data:
  path: cnn-dailymail
model: coverage
budget: {trials: 20}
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
  cleaning: [lead-in, contractions, symbols]
  embedding_size: 300
  embeddings: glove       # or `file`, with `vectors: glove.6B.300d.txt` as in the paper
  cell: [lstm, gru]
