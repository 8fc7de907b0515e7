# Tunes the survey writer towards the introductions and related work of the embedded papers.
# For your own articles, name their index with --set data.path=INDEX.
data: aclsum
model: survey
optimizer: pso
budget: {trials: 40}
# Nothing is trained, so another seed would give the same.
search: {validation_examples: 60, fresh_seeds: 0}
