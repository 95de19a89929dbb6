# Do debiased vectors help a translator to give Mary a feminine noun? Four kinds of vectors, on data
# that has a gender cue and keeps its skew. Sized for a CPU. docs/translation.md gives its results.
study: vectors

translation:
  architecture: {width: 128, feed_forward: 256, encoder_layers: 2, decoder_layers: 2}
  glove_epochs: 15
  training: {learning_rate: 0.003, warmup_updates: 150, batch_size: 64, max_updates: 1500}
  decoding: {method: greedy, max_tokens: 50}
  max_test_pairs: 1000
  models:
    no_vectors: {label: No vectors, data: skewed_frames}
    glove: {label: GloVe, vectors: glove, data: skewed_frames}
    hard_debiased: {label: Hard-debiased GloVe, vectors: hard_debiased, data: skewed_frames}
    gn_glove: {label: GN-GloVe, vectors: gn_glove, data: skewed_frames}
