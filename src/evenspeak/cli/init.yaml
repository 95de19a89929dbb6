# A study of your own dialogue, sized for a CPU. Run it with `evenspeak run` and this file's name.
# Paths start from the folder in which you run it. config/README.md in the project lists every key.
#
# With a GPU and a pre-trained model, delete max_turn_words, context_words, base_model, training,
# decoding and resources, which all suit a tiny model, and use these lines instead:
#   base_model: {kind: huggingface, path: NAME_OR_FOLDER}
#   training: {learning_rate: 0.00005}

# Results go under results/<study>/.
study: $study

corpus:
  # A file or a list of files: CSV, TSV, xlsx, parquet, JSON, JSON Lines, ParlAI or plain text.
  path: $path
  format: $format
  # null recognises the usual names, such as conv_id and utterance.
  columns:
    text: $text
    dialogue: $dialogue
    speaker: $speaker
    turn: $turn
  # Every turn is cut to its first 12 words, and the results describe those words alone. The cut keeps
  # a label within label_tokens, so that its bin describes what the model is trained on.
  max_turn_words: 12

# Extra dialogues rich in female words. Without them the models pos_data and all are left out.
# positive:
#   path: positive.csv
#   stand_in_share: 0.05  # or, with no path, set this share of the corpus aside

# core, or a table with the columns word and gender.
lexicon: core
# grammar, or the paper's word-for-word dictionary.
swap: grammar
swap_names: false
context_words: 12

# A small model is pre-trained on a share of the corpus that no fine-tune or test uses.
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

# The sizes are the demo's. Raise max_updates for a large corpus.
training:
  learning_rate: 0.002
  schedule: linear
  warmup_updates: 20
  dropout: 0
  max_updates: 550
  max_valid_examples: 400
  context_tokens: 12
  label_tokens: 24

# A model this small repeats itself under `method: greedy`.
decoding: {method: sample, top_k: 10, temperature: 0.5, max_tokens: 24, batch_size: 256}
evaluation: {probe_examples: 500}

# Each model is its remedies: swapped copies (cda), positive data, a control token, generated data.
# balance_bins shows a model the rare bins more often. Delete a line to skip a model.
models:
  baseline: {}
  cda: {cda: true}
  pos_data: {positive: true}
  bias: {control: true, balance_bins: 0.7}
  all: {cda: true, positive: true, control: true, balance_bins: 0.7}
  cda_bias: {cda: true, control: true, balance_bins: 0.7}
  cda_bias_gen: {cda: true, control: true, generated: true, balance_bins: 0.7}

# With more seeds, the intervals also cover the luck of training.
seeds: [0]

# Small models train faster side by side than one at a time on many threads.
resources:
  pretrain: {threads: 4, mem_mb: 4000, runtime: 60}
  finetune: {threads: 1, mem_mb: 4000, runtime: 60}
  generate: {threads: 1, mem_mb: 4000, runtime: 60}
