# Three swarms and random search, by three models, on the embedded papers.
data:
  path: aclsum
  sections: [abstract]
model:
  - selector
  - name: pointer-generator
    space: {epochs: 10, hidden_size: [48, 64, 96]}
  - name: transformer
    space: {epochs: 10, embedding_size: [48, 64], encoder_layers: [1, 2], decoder_layers: 1}
optimizer: [pso, whale, ant-colony, random]
seed: [0, 1, 2]
budget: {trials: 20}
search: {finalists: 2, halving_factor: 2}
