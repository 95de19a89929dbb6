# A small translator, and two rounds of counterfactual pairs that teach it to follow a gender cue.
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
    second_round:
      label: The same, for a second round
      start_from: counterfactual
      data: counterfactual
      balance_bins: 0.2
      seeds: [0, 1, 2]
