# The selector guides a pointer-generator, on the embedded papers.
data:
  path: aclsum
  sections: [abstract, conclusion]
model: select-rewrite
budget: {trials: 24}
