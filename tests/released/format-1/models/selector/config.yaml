data:
  path: papers
  sections:
  - source
model: selector
seed: 1000
threads: 1
precision: fp32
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
  features:
  - position
  - length
  - centrality
  - frequency
  - novelty
  - neighbours
  - entities
  - numbers
  - punctuation
  - cue-words
  - title-overlap
  - opening
  - tfidf
  svm_cost: 0.1
  svm_margin: 0.0
  words: 9
  redundancy: 0.1
