data:
  path: papers
  sections:
  - source
model: pointer-generator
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
  entities: none
  entity_model: en_core_web_sm
  epochs: 12.0
  batch_size: 8
  training_optimizer: adam
  learning_rate: 0.03
  schedule: linear
  warm_up: 0.03
  gradient_clip: 2.0
  patience: 0
  vocabulary_size: 4000
  min_word_examples: 3
  max_source_tokens: 400
  embedding_size: 8
  embeddings: learned
  vectors: null
  encoder: allenai/scibert_scivocab_uncased
  tune_encoder: false
  encoder_learning_rate: 3e-05
  source_cues: true
  dropout: 0.0
  beam_size: 4
  length_penalty: 1.0
  min_length: 8
  max_length: 14
  block_ngrams: 3
  cuts:
  - openings
  - asides
  - endings
  words: 8
  bigram_weight: 0.6
  wording: free
  drafts: 16
  max_summary_tokens: 150
  tie_embeddings: true
  label_smoothing: 0.0
  cuda_graphs: false
  cell: lstm
  layers: 1
  hidden_size: 8
  decoder_size: null
  attention: dot
  input_feeding: false
  coverage_weight: 0.2
  coverage_start: 0.5
  copying: gate
  coverage: true
  prefix_bias: true
