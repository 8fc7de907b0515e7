# T5-small as it is and fine-tuned, beside a pointer-generator. Needs the pretrained extra.
data:
  path: cspubsum
  sample: {train: 2000, validation: 50, test: 400}
model: pretrained
threads: 1
space: {beam_size: 2}
variants:
  as it is: {space: {epochs: 0}}
  fine-tuned:
  pointer-generator: {model: pointer-generator}
