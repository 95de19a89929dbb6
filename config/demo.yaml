# The paper's study at a size for two cores: real chats, and a small model pre-trained on the spot.
study: demo

corpus:
  name: ChitChat
  path: package:chitchat
  # A label's bin must describe the words that the model is trained on, so turns are cut first.
  max_turn_words: 12
  origin: The ChitChat dataset of Brigham Young University, from the chitchat-dataset package
  licence: MIT
positive:
  stand_in_share: 0.05
context_words: 12

base_model:
  pretraining_share: 0.7
  architecture: {width: 96, heads: 3, feed_forward: 256, vocabulary: 2048, positions: 32}
  pretraining:
    learning_rate: 0.003
    schedule: linear
    batch_size: 48
    dropout: 0
    max_updates: 1200
    max_valid_examples: 500
    context_tokens: 12
    label_tokens: 24

training:
  learning_rate: 0.002
  schedule: linear
  warmup_updates: 20
  dropout: 0
  max_updates: 700
  max_valid_examples: 400
  context_tokens: 12
  label_tokens: 24

# A model this small repeats itself when it is greedy.
decoding: {method: sample, top_k: 10, temperature: 0.5, max_tokens: 24, batch_size: 256}

# Few chats have gendered words, so models with control see the rare bins more often.
models:
  baseline: {}
  cda: {cda: true}
  pos_data: {positive: true}
  bias: {control: true, balance_bins: 0.7}
  all: {cda: true, positive: true, control: true, balance_bins: 0.7}
  cda_bias: {cda: true, control: true, balance_bins: 0.7}
  cda_bias_gen: {cda: true, control: true, generated: true, balance_bins: 0.7}

evaluation: {probe_examples: 500}
rounds: {coherence: {calibration_examples: 1000, max_replies: 3000}}

# Two small models side by side are faster than one on two threads.
resources:
  pretrain: {threads: 2, mem_mb: 2000, runtime: 30}
  finetune: {threads: 1, mem_mb: 2000, runtime: 30}
  generate: {threads: 1, mem_mb: 2000, runtime: 30}
