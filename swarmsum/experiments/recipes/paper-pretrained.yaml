# T5-base, which the SciBERT paper fine-tunes. Needs the pretrained extra.
# It needs a GPU.
data:
  path: cspubsum
model: pretrained
budget: {trials: 10}
space:
  checkpoint: google-t5/t5-base
  max_source_tokens: 512
