data:
  path: papers
  sections:
  - source
model: trimmer
seed: 0
threads: 2
precision: bf16
objective:
- rouge-mean
rouge:
  stemming: true
  tokenizer: ascii
metrics: []
bertscore:
  model: roberta-large
  layer: null
space:
  sections: []
  max_section_words: null
  cleaning: []
  epochs: 12.0
  batch_size: 8
  training_optimizer: adam
  learning_rate: 0.03
  schedule: linear
  warm_up: 0.03
  gradient_clip: 2.0
  patience: 0
  vocabulary_size: 10000
  min_word_examples: 3
  max_source_tokens: 600
  embedding_size: 8
  embeddings: learned
  vectors: null
  encoder: allenai/scibert_scivocab_uncased
  tune_encoder: false
  encoder_learning_rate: 3e-05
  source_cues: true
  dropout: 0.0
  hidden_size: 8
  layers: 1
  cuts:
  - openings
  - asides
  - endings
  words: 8
  bigram_weight: 0.6
