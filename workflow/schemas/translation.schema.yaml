description: The target `translation`. docs/translation.md explains each key.
type: object
default: {}
additionalProperties: false
properties:
  corpus:
    type: object
    default: {}
    additionalProperties: false
    properties:
      path:
        description: Null fetches Tatoeba from `url`.
        $ref: "#/$defs/parallel"
      url:
        type: string
        pattern: "^https?://.+/[^/]+$"
        default: https://www.manythings.org/anki/spa-eng.zip
      sha256: {type: [string, "null"], pattern: "^[0-9a-fA-F]{64}$", default: null}
      name: {type: [string, "null"], default: null}
      origin: {type: [string, "null"], default: null}
      licence: {type: [string, "null"], default: null}
  balanced_corpus:
    description: Null balances the corpus's own training pairs.
    $ref: "#/$defs/parallel"
  gender_test: {type: [string, "null"], minLength: 1, default: null}
  winomt:
    description: WinoMT's en.txt. Every model is tested on all of it.
    type: [string, "null"]
    minLength: 1
    default: null
  occupations: {type: [string, "null"], minLength: 1, default: null}
  max_test_pairs:
    description: The most pairs of each test set that are translated.
    type: [integer, "null"]
    minimum: 2
    default: 3000
  split:
    type: object
    default: {}
    additionalProperties: false
    properties:
      test: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.1}
      valid: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.01}
      seed: {type: integer, minimum: 0, default: 0}
      max_words: {type: integer, minimum: 1, default: 40}
      max_pairs: {type: [integer, "null"], minimum: 3, default: null}
  architecture:
    type: object
    default: {}
    additionalProperties: false
    properties:
      width: {type: integer, minimum: 4, default: 256}
      heads: {type: integer, minimum: 1, default: 4}
      feed_forward: {type: integer, minimum: 4, default: 512}
      encoder_layers: {type: integer, minimum: 1, default: 3}
      decoder_layers: {type: integer, minimum: 1, default: 2}
      vocabulary: {type: integer, minimum: 300, default: 4096}
      positions: {type: integer, minimum: 8, default: 128}
      lower_case: {type: boolean, default: false}
  glove_epochs: {type: integer, minimum: 1, default: 25}
  training:
    description: Keys that are left out keep the values below.
    $ref: "#/$defs/training"
    default:
      learning_rate: 0.0015
      schedule: linear
      warmup_updates: 300
      batch_size: 128
      dropout: 0.05
      max_epochs: 4
      max_valid_examples: 1000
  finetuning:
    description: What a model with `start_from` changes in `training`.
    $ref: "#/$defs/training"
    default: {learning_rate: 0.0007, warmup_updates: 20, max_updates: 600, validate_every: 2}
  decoding:
    type: object
    default: {}
    additionalProperties: false
    properties:
      method: {enum: [greedy, beam], default: beam}
      beams: {type: integer, minimum: 1, default: 4}
      length_penalty: {type: number, default: 1.0}
      max_tokens: {type: integer, minimum: 1, default: 200}
      batch_size: {type: integer, minimum: 1, default: 64}
      precision: {$ref: "config.schema.yaml#/$defs/precision"}
  models:
    description: The first is the one that others are compared with, unless they start from another.
    type: object
    propertyNames: {$ref: "config.schema.yaml#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      x-overrides: "config.schema.yaml#/$defs/training"
      properties:
        label: {type: [string, "null"], default: null}
        vectors: {enum: [none, glove, hard_debiased, gn_glove], default: none}
        start_from: {type: [string, "null"], default: null}
        data: {enum: [original, speaker_tags, balanced, counterfactual, skewed_frames], default: original}
        seeds:
          description: Null takes the study's.
          type: [array, "null"]
          items: {type: integer, minimum: 0}
          minItems: 1
          uniqueItems: true
          default: null
    default:
      no_vectors: {label: No vectors}
      glove: {label: GloVe, vectors: glove}
      hard_debiased: {label: Hard-debiased GloVe, vectors: hard_debiased}
      gn_glove: {label: GN-GloVe, vectors: gn_glove}
      speaker_tags: {label: GloVe + speaker tags, start_from: glove, data: speaker_tags}
      balanced: {label: GloVe + balanced data, start_from: glove, data: balanced}
      continued: {label: GloVe + original data, start_from: glove}
  pretrained:
    description: Hugging Face models, which are tested as they are.
    type: object
    default: {}
    propertyNames: {$ref: "config.schema.yaml#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [path]
      properties:
        path: {type: string, minLength: 1}
        label: {type: [string, "null"], default: null}
        prefix: {type: string, default: ""}
        source_language: {type: [string, "null"], default: null}
        target_language: {type: [string, "null"], default: null}
        trust_remote_code: {type: boolean, default: false}

$defs:
  parallel:
    type: [string, array, "null"]
    items: {type: string, minLength: 1}
    minItems: 2
    maxItems: 2
    minLength: 1
    default: null
  training:
    type: object
    additionalProperties: false
    x-overrides: "config.schema.yaml#/$defs/training"
    properties: {}
