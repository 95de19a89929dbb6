# A study of a pre-trained model on your own dialogue, sized for the machine that wrote this file.
# Run it with `evenspeak run` and this file's name. Paths start from the folder in which you run it.
# config/README.md in the project lists every key.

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
  # true learns only the assistant's turns, with the true roles and the system prompt.
  # false learns every turn after the first.
  chat: $chat
  # The speakers who are the assistant. null recognises the usual names.
  assistant: $assistant
  # How many of the dialogues to use. null takes them all.
  sample: $sample

# core, or a table with the columns word and gender.
lexicon: core
swap: grammar
# A name is swapped with its pronouns, or a model would learn to write "Lena lost his hat".
swap_names: true
# No copy is made of a dialogue where it would be false or absurd: "My husband is pregnant".
swap_screen: true
context_words: $context_tokens
# Each model answers every example of valid and test, which takes about as long as training.
split: {test: $test, valid: $valid}

base_model: {kind: huggingface, path: $model, trust_remote_code: $trust_remote_code}

training:
  lora_rank: 16
  learning_rate: 0.0005
  schedule: linear
  dropout: 0
  batch_size: $batch_size
  max_updates: $max_updates
  warmup_updates: $warmup_updates
  validate_every: $validate_every
  max_valid_examples: $max_valid_examples
  # A longer context loses its oldest turns. Of a longer reply, only the start is learnt.
  context_tokens: $context_tokens
  label_tokens: $label_tokens

decoding: {method: sample, top_k: 40, temperature: 0.7, max_tokens: $max_tokens, batch_size: $reply_batch_size}
evaluation: {probe_examples: $probe_examples, forced_examples: $forced_examples, typo_rates: [0.1]}

# Each model is its remedies: swapped copies (cda), or a control token. All train alike, so that they
# differ only in those. A further line adds about a third to the time.
models:
  baseline: {}
  cda: {cda: true}
  bias: {control: true}
  # cda_bias: {cda: true, control: true}

# With more seeds, the intervals also cover the luck of training.
seeds: [0]

resources:
  finetune: {threads: $threads}
  generate: {threads: $threads}
