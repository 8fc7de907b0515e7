# The highlights papers' features, in five folds. Needs the entities and pretrained extras.
data:
  path: cspubsum
model: pointer-generator
folds: 5
# The papers don't block repeats, which would hide what coverage does.
space: {epochs: 2, block_ngrams: 0}
variants:
  plain: {space: {coverage: false}}
  coverage:
  coverage and entities: {space: {entities: merge}}
  coverage and MiniLM:
    space: {embeddings: contextual, encoder: sentence-transformers/all-MiniLM-L6-v2}
