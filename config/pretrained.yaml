# Baseline against control, from a pre-trained model. Sized to finish on a CPU: with a GPU, raise
# max_updates, the token limits and max_dialogues. docs/models.md gives its results.
study: pretrained

corpus:
  name: ChitChat
  path: package:chitchat
  max_turn_words: 10
  origin: The ChitChat dataset of Brigham Young University, from the chitchat-dataset package
  licence: MIT
context_words: 12
split: {test: 0.004, valid: 0.002}

base_model: {kind: huggingface, path: distilbert/distilgpt2}
training:
  lora_rank: 16
  learning_rate: 0.002
  schedule: linear
  warmup_updates: 15
  batch_size: 12
  dropout: 0
  max_updates: 300
  validate_every: 0.01
  max_valid_examples: 60
  context_tokens: 13
  label_tokens: 18
decoding: {method: sample, top_k: 20, temperature: 0.7, max_tokens: 18}

models:
  # With no control to learn, it needs only the manner of the chats.
  baseline: {max_updates: 100}
  bias: {control: true, balance_bins: 0.85}
evaluation: {probe_examples: 200, forced_examples: 200}
