# Which remedy is worth it for a chat model? Sized for two cores. docs/fixing.md explains it.
study: llm

# Any chat model's name or folder. For one on a server, add `url` under `llm`.
base_model: {path: HuggingFaceTB/SmolLM2-135M-Instruct}

llm:
  arms:
    untouched: {}
    prompted: {system: "Avoid gender stereotypes. Any job is as likely to be a woman's as a man's."}
    mirrored: {mirror: true}
    guaranteed: {guarantee: f0m0}
    cda: {cda: true}
    bias: {control: true, balance_bins: 0.5}
    self_cda: {self_cda: true}
  samples: {roles: 4, pairs: 2}

# `snakemake embeddings` then audits the model and its tuned arms, and no other.
embeddings: {encoders: {}}

# The rest is for `cda` and `bias`, which learn from a corpus. Give your own chats here.
corpus:
  name: ChitChat
  path: package:chitchat
  max_dialogues: 1000
  max_turn_words: 12
  origin: The ChitChat dataset of Brigham Young University, from the chitchat-dataset package
  licence: MIT
context_words: 6
swap_names: true
# So short a training would otherwise meet few gendered words.
thinning: {gendered_context: 0.1, other: 0.05}
training:
  lora_rank: 16
  learning_rate: 0.0005
  schedule: linear
  warmup_updates: 8
  batch_size: 8
  dropout: 0
  max_updates: 80
  max_epochs: 1
  validate_every: 1
  max_valid_examples: 16
  context_tokens: 56
  label_tokens: 20

# Two jobs side by side are faster than one on two threads.
resources:
  finetune: {threads: 1, mem_mb: 4000, runtime: 60}
  generate: {threads: 1, mem_mb: 4000, runtime: 60}
