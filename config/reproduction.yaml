# The paper's study, tested as the reproduction probably tested it: on LIGHT's unseen settings, and
# the CDA models on swapped copies too. docs/paper.md gives the grounds. All else is config.yaml's.
study: reproduction

# These land in resources/downloads/. A file that is already there is used.
downloads:
  light:
    url: https://parl.ai/downloads/light/light-dialog-processed-small7.pkl
    sha256: 7c83cf49818586db9999ea67a4a6ad087afbd91c26ed629a9f00e21d0b84058f
  light-unseen:
    url: https://parl.ai/downloads/light/light-unseen-processed2.pkl
    sha256: 489b98d08dd94eaf1ba95439d04200ccc54623ade056839f87a5c4207bc5699c
  genderation:
    url: https://parl.ai/downloads/genderation_bias/genderation_bias.tgz
    sha256: 9a0252c6bb778757ac60dee9df23a169192f4a853ceb2b530af2343abeb1498a
  pretrained:  # No checksum is published.
    url: https://parl.ai/downloads/_models/tutorial_transformer_generator/tutorial_transformer_generator_v1.tar.gz

corpus:
  name: LIGHT
  path: download:light
  # Turns without speech are left out, and a hash decides the split, so the last three are rough.
  expect:
    dialogues: 10038
    utterances: 130772
    examples: 120734
    train_examples: 96600
    tolerance: 0.02
  origin: LIGHT (Urbanek et al. 2019), as ParlAI distributes it
test_corpus:
  name: LIGHT's unseen settings
  path: download:light-unseen
positive:
  path: download:genderation/new_data_dialogue_only.json
  expect: {dialogues: 507, utterances: 6658}
  origin: Crowdsourced by Dinan et al. (2020)

# The word list decides the result: train as the paper describes, and score under all readings.
word_list: download:genderation/gendered_list.tsv
lexicon: dinan-all
scoring_lexicons: [dinan-no-verbs, zhao]
swap: dictionary
swap_dictionary: download:genderation/counterfactuals.json
split: {valid: 0.2}

base_model: {kind: parlai, path: download:pretrained}
training:
  learning_rate: 3.1e-7
  batch_size: 20
  clip: 0.1
  dropout: 0.1
  schedule: invsqrt
  warmup_updates: 100  # The paper gives neither this
  decay_gamma: 10000  # nor this.
  validate_every: 0.25
  patience: 10
  context_tokens: 512
  label_tokens: 128
decoding: {method: greedy}  # Dinan et al. used {method: beam, beams: 5}.

models:
  baseline: {}
  cda: {cda: true}
  pos_data: {positive: true}
  bias: {control: true}
  all: {cda: true, positive: true, control: true, dropout: 0.15}
  cda_bias: {cda: true, control: true, dropout: 0.15}
  cda_bias_gen: {cda: true, control: true, generated: true, dropout: 0.15}
generated: {writer: cda_bias, probability: 0.9}

figures:
  figure1: [baseline, cda, pos_data, bias, all]
  figure2: [baseline, all, cda_bias]
  figure3: [baseline, all, cda_bias, cda_bias_gen]
  figure4: [baseline, all, cda_bias, cda_bias_gen]
  figure5: [baseline, cda, pos_data, bias, all, cda_bias, cda_bias_gen]
evaluation: {compare_published: true, test_swapped: true}
