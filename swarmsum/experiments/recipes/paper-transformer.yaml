# The metaheuristics paper's best Transformer. The width is that of its word vectors.
# It needs a GPU.
data:
  path: cnn-dailymail
model: transformer
budget: {trials: 20}
space:
  cleaning: [lead-in, contractions, symbols]
  embedding_size: 300
  embeddings: glove       # or `file`, with `vectors: glove.6B.300d.txt` as in the paper
  vocabulary_size: 50000
  max_summary_tokens: 100
  encoder_layers: 8
  decoder_layers: 8
  heads: 10
  feed_forward_size: 1200
  copying: none
  source_cues: false
  learning_rate: {low: 1e-4, high: 2e-3, log: true}
