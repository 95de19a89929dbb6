# A small translator, and three counterfactual fine-tunes that teach it to follow a gender cue.
# Sized for a CPU. docs/translation.md gives its results.
study: translation

translation:
  architecture: {width: 192, feed_forward: 384}
  training: {learning_rate: 0.002, warmup_updates: 250, max_epochs: 3}
  finetuning: {learning_rate: 0.0008, batch_size: 64, max_updates: 1800}
  decoding: {method: greedy, max_tokens: 60}
  models:
    base: {label: Base}
    counterfactual:
      label: Base + counterfactual pairs
      start_from: base
      data: counterfactual
      seeds: [0, 1, 2]
