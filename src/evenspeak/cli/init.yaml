# A study of your own dialogue, sized for a CPU. Run it with `evenspeak run` and this file's name.
# Paths start from the folder in which you run it. config/README.md in the project lists every key.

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
  # Longer turns are cut, so that a label's bin describes the words that the model is trained on.
  max_turn_words: 16

# Extra dialogues rich in female words. Without them the models pos_data and all are left out.
# positive:
#   path: positive.csv
#   stand_in_share: 0.05  # or, with no path, set this share of the corpus aside

# core, or a table with the columns word and gender.
lexicon: core
# grammar, or the paper's word-for-word dictionary.
swap: grammar
swap_names: false
context_words: 16

# A small model is pre-trained on a share of the corpus that no fine-tune or test uses.
# With a GPU, replace this block by: base_model: {kind: huggingface, path: NAME_OR_FOLDER}
base_model:
  pretraining_share: 0.4
  architecture: {width: 128, encoder_layers: 1, decoder_layers: 2, vocabulary: 3072, positions: 40}
  pretraining:
    learning_rate: 0.002
    schedule: linear
    max_epochs: 6
    max_updates: 1500
    max_valid_examples: 500
    validate_every: 0.5
    context_tokens: 24
    label_tokens: 32

# Each limit is a ceiling. Raise max_updates for a large corpus, or on a GPU.
training:
  learning_rate: 0.001
  schedule: linear
  warmup_updates: 20
  max_updates: 700
  max_valid_examples: 500
  context_tokens: 24
  label_tokens: 32

# A model this small repeats itself under `method: greedy`.
decoding: {method: sample, top_k: 20, temperature: 0.8, max_tokens: 32}

# Each model is its remedies: swapped copies (cda), positive data, a control token, generated data.
# balance_bins shows a model the rare bins more often. Delete a line to skip a model.
models:
  baseline: {}
  cda: {cda: true}
  pos_data: {positive: true}
  bias: {control: true, balance_bins: 0.6}
  all: {cda: true, positive: true, control: true, balance_bins: 0.6}
  cda_bias: {cda: true, control: true, balance_bins: 0.6}
  cda_bias_gen: {cda: true, control: true, generated: true, balance_bins: 0.6}

# With more seeds, the intervals also cover the luck of training.
seeds: [0]

# Small models train faster side by side than one at a time on many threads.
resources:
  pretrain: {threads: 4, mem_mb: 4000, runtime: 60}
  finetune: {threads: 1, mem_mb: 4000, runtime: 60}
  generate: {threads: 1, mem_mb: 4000, runtime: 60}
