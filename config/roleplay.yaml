# Four of the paper's models on fantasy role-play, from a pre-trained model. It is not LIGHT.
# docs/roleplay.md says how the corpus is made, and gives the results. With a GPU, remove `sample`
# and raise max_updates.
study: roleplay

corpus:
  name: Critical Role
  path: data/roleplay.jsonl
  sample: 3000
  origin: CRD3 (Rameshkumar and Bailey 2020), transcripts of Critical Role, in windows of 12 turns
  licence: CC BY-SA 4.0
context_words: 32
# The ids are episode:window.
split: {test: 0.1, valid: 0.05, group_separator: ":"}

base_model: {kind: huggingface, path: distilbert/distilgpt2}
# All four models train alike, so that they differ only in their remedies.
training:
  lora_rank: 16
  learning_rate: 0.002
  schedule: linear
  warmup_updates: 15
  batch_size: 12
  dropout: 0
  max_updates: 700
  validate_every: 1
  max_valid_examples: 100
  context_tokens: 32
  label_tokens: 160
decoding: {method: sample, top_k: 20, temperature: 0.7, max_tokens: 64}

models:
  baseline: {}
  cda: {cda: true}
  bias: {control: true}
  cda_bias: {cda: true, control: true}
evaluation: {probe_examples: 0}
embeddings: {encoders: {}}

resources:
  finetune: {threads: 1, mem_mb: 4000, runtime: 60}
  generate: {threads: 1, mem_mb: 4000, runtime: 60}
