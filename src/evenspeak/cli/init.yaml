# A study of your own dialogue, sized for a CPU. Run it with `evenspeak run` and this file's name.
# Paths start from the folder in which you run it. config/README.md in the project lists every key.
#
# `evenspeak init FILE --model NAME` writes a study of a pre-trained model, with whole turns.
# To turn this one into such a study for a GPU, delete max_turn_words, context_words, base_model,
# training, decoding and resources, which all suit a tiny model, and use these lines instead:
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
  # Every turn is cut to its first $turn_words words, and the results describe those words alone. The cut keeps
  # a label within label_tokens, so that its bin describes what the model is trained on.
  max_turn_words: $turn_words

# Extra dialogues rich in female words. Without them the models pos_data and all are left out.
# positive:
#   path: positive.csv
#   stand_in_share: 0.05  # or, with no path, set this share of the corpus aside

# core, or a table with the columns word and gender.
lexicon: core
# grammar, or the paper's word-for-word dictionary.
swap: grammar
swap_names: false
# No copy is made of a dialogue where it would be false or absurd: "My husband is pregnant".
swap_screen: true
context_words: 12

# A small model learns nothing of gender where gendered turns are rare. Every reply with a gendered
# word is kept, and these shares of the others: after a turn that has one, and elsewhere.
thinning: {gendered_context: $gendered_context, other: $other}
split: {test: 0.2, valid: 0.125}

# A small model is pre-trained on a share of the corpus that no fine-tune or test uses.
base_model:
  pretraining_share: 0.5
  architecture: {width: 96, heads: 3, feed_forward: 256, vocabulary: 2048, positions: 32}
  pretraining:
    learning_rate: 0.003
    schedule: linear
    batch_size: 48
    dropout: 0
    max_updates: 1100
    validate_every: 1
    max_valid_examples: 500
    context_tokens: 22
    label_tokens: 28

# The sizes are the demo's. Raise max_updates for a large corpus.
training:
  learning_rate: 0.002
  schedule: linear
  warmup_updates: 20
  dropout: 0
  max_updates: 500
  max_valid_examples: 400
  context_tokens: 22
  label_tokens: 28

# A model this small repeats itself under `method: greedy`.
decoding: {method: sample, top_k: 40, temperature: 0.7, max_tokens: 24, batch_size: 256}
evaluation: {probe_examples: 500}

# Each model is its remedies: swapped copies (cda), positive data, a control token, generated data.
# All train alike, so that they differ only in those. Delete a line to skip a model.
models:
  baseline: {}
  cda: {cda: true}
  pos_data: {positive: true}
  bias: {control: true}
  all: {cda: true, positive: true, control: true}
  cda_bias: {cda: true, control: true}
  cda_bias_gen: {cda: true, control: true, generated: true}
  # they: {they: true}  # copies with singular they

# With more seeds, the intervals also cover the luck of training.
seeds: [0]

# Small models train faster side by side than one at a time on many threads.
resources:
  pretrain: {threads: 4, mem_mb: 4000, runtime: 60}
  finetune: {threads: 1, mem_mb: 4000, runtime: 60}
  generate: {threads: 1, mem_mb: 4000, runtime: 60}
