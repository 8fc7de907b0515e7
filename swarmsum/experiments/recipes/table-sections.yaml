# The SciBERT paper's comparison of input sections, on the embedded papers.
data: aclsum
model: pointer-generator
seed: [0, 1, 2, 3, 4]
space: {max_source_tokens: 1500, epochs: 10}
variants:
  abstract: {data: {sections: [abstract]}}
  conclusion: {data: {sections: [conclusion]}}
  introduction: {data: {sections: [introduction]}}
  abstract and conclusion: {data: {sections: [abstract, conclusion]}}
  introduction and conclusion: {data: {sections: [introduction, conclusion]}}
