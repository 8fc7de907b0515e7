# The SciBERT paper's seven domains of MixSub, trained on each and on all.
data:
  path: mixsub
  regroup:
    subject:
      biological: [AABS, BGMB, IAM, Neuroscience]
      chemistry: [CE, Chemistry, Materials Science]
      energy: [Energy, Environmental Science]
      management: [BMAA, Decision science, Economics econometrics global]
      nursing: [Health Sciences, NHP, PTPS, Psychology, VSAVM]
      physics: [Earth and planetary science, Mathematics, PAA]
      social science: [Social Sciences]
model: pointer-generator
seed: [0, 1, 2]
by: subject
variants:
  all:
  biological: {data: {train_on: {subject: biological}}}
  chemistry: {data: {train_on: {subject: chemistry}}}
  energy: {data: {train_on: {subject: energy}}}
  management: {data: {train_on: {subject: management}}}
  nursing: {data: {train_on: {subject: nursing}}}
  physics: {data: {train_on: {subject: physics}}}
  social science: {data: {train_on: {subject: social science}}}
