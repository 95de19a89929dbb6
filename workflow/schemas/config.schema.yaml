$schema: https://json-schema.org/draft/2020-12/schema
title: An evenspeak study
type: object
additionalProperties: false
required: [study]
properties:
  study:
    description: Results go under results/<study>/.
    $ref: "#/$defs/name"
  download_folder: {type: string, minLength: 1, default: resources/downloads}
  downloads:
    description: Files to fetch. Elsewhere, download:NAME or download:NAME/MEMBER refers to one.
    type: object
    default: {}
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, pattern: "^https?://.+/[^/]+$"}
        sha256: {type: [string, "null"], pattern: "^[0-9a-fA-F]{64}$", default: null}

  corpus:
    type: object
    default: {}
    additionalProperties: false
    properties:
      path:
        description: A file, download:NAME or package:chitchat; or a list of them.
        type: [string, array, "null"]
        default: null
        items: {type: string, minLength: 1}
        minItems: 1
        minLength: 1
      name: {type: [string, "null"], default: null}
      format: {$ref: "#/$defs/format"}
      columns: {$ref: "#/$defs/columns"}
      expect: {$ref: "#/$defs/expect"}
      max_dialogues: {type: [integer, "null"], minimum: 1, default: null}
      sample: {$ref: "#/$defs/sample"}
      max_turn_words: {type: [integer, "null"], minimum: 1, default: null}
      chat:
        description: Learn only the assistant's turns, with their true roles and system prompt.
        type: boolean
        default: false
      assistant:
        description: The speaker who is the assistant, or a list. Null takes the usual names.
        type: [string, array, "null"]
        default: null
        items: {type: string, minLength: 1}
        minItems: 1
        minLength: 1
      origin: {type: [string, "null"], default: null}
      licence: {type: [string, "null"], default: null}
  test_corpus:
    description: With a path, these dialogues are the test set, and split.test is not used.
    type: object
    default: {}
    additionalProperties: false
    properties:
      path:
        type: [string, array, "null"]
        items: {type: string, minLength: 1}
        minItems: 1
        minLength: 1
        default: null
      name: {type: [string, "null"], default: null}
      format: {$ref: "#/$defs/format"}
      columns: {$ref: "#/$defs/columns"}
      expect: {$ref: "#/$defs/expect"}
      sample: {$ref: "#/$defs/sample"}
  positive:
    type: object
    default: {}
    additionalProperties: false
    properties:
      path: {type: [string, "null"], minLength: 1, default: null}
      format: {$ref: "#/$defs/format"}
      columns: {$ref: "#/$defs/columns"}
      expect: {$ref: "#/$defs/expect"}
      sample: {$ref: "#/$defs/sample"}
      stand_in_share:
        description: Without a path, set this share of the corpus aside, richest in female words.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0
      origin: {type: [string, "null"], default: null}
      licence: {type: [string, "null"], default: null}

  word_list:
    description: gendered_list.tsv, of which dinan-all, dinan-no-verbs and zhao are readings.
    type: [string, "null"]
    default: null
  lexicon: {type: string, minLength: 1, default: core}
  scoring_lexicons: {type: array, items: {type: string, minLength: 1}, default: []}
  swap: {enum: [grammar, dictionary], default: grammar}
  swap_dictionary: {type: [string, "null"], default: null}
  swap_names: {type: boolean, default: false}
  swap_screen:
    description: Leave out the copies that would be false or absurd.
    type: boolean
    default: false
  context_words: {type: integer, minimum: 1, default: 512}
  thinning:
    description: The shares to keep of the examples whose label has no gendered word.
    type: object
    default: {}
    additionalProperties: false
    properties:
      gendered_context: {type: number, exclusiveMinimum: 0, maximum: 1, default: 1}
      other: {type: number, exclusiveMinimum: 0, maximum: 1, default: 1}
  split:
    type: object
    default: {}
    additionalProperties: false
    properties:
      test: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.1}
      valid: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.2}
      seed: {type: integer, minimum: 0, default: 0}
      group_separator:
        description: Dialogues whose ids agree up to the last of these go to one side.
        type: [string, "null"]
        minLength: 1
        default: null

  base_model:
    type: object
    default: {}
    additionalProperties: false
    properties:
      kind: {enum: [scratch, parlai, huggingface], default: scratch}
      path: {type: [string, "null"], minLength: 1, default: null}
      trust_remote_code: {type: boolean, default: false}
      architecture:
        type: object
        default: {}
        additionalProperties: false
        properties:
          width: {type: integer, minimum: 4, default: 128}
          heads: {type: integer, minimum: 1, default: 4}
          feed_forward: {type: integer, minimum: 4, default: 512}
          encoder_layers: {type: integer, minimum: 1, default: 1}
          decoder_layers: {type: integer, minimum: 1, default: 2}
          vocabulary: {type: integer, minimum: 300, default: 4096}
          positions: {type: integer, minimum: 8, default: 512}
          lower_case: {type: boolean, default: true}
      pretraining_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.5}
      pretraining: {$ref: "#/$defs/training"}
  engine: {enum: [evenspeak, parlai], default: evenspeak}
  training: {$ref: "#/$defs/training"}
  decoding:
    type: object
    default: {}
    additionalProperties: false
    properties:
      method: {enum: [greedy, beam, sample], default: greedy}
      beams: {type: integer, minimum: 1, default: 5}
      length_penalty: {type: number, default: 0.65}
      top_k: {type: integer, minimum: 1, default: 40}
      top_p: {type: number, exclusiveMinimum: 0, maximum: 1, default: 1.0}
      temperature: {type: number, exclusiveMinimum: 0, default: 1.0}
      min_tokens: {type: integer, minimum: 0, default: 1}
      max_tokens: {type: integer, minimum: 2, default: 128}
      batch_size: {type: integer, minimum: 1, default: 128}
      precision: {$ref: "#/$defs/precision"}
      guarantee: {type: boolean, default: false}
      compile: {$ref: "#/$defs/compile"}

  models:
    description: Each model is its remedies, plus any training setting that it overrides.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      x-overrides: "#/$defs/training"
      # A key for each row of the table in src/evenspeak/corpus/_remedies.py.
      x-each-remedy: {type: boolean, default: false}
      properties:
        label: {type: [string, "null"], default: null}
    default:
      baseline: {}
      cda: {cda: true}
      pos_data: {positive: true}
      bias: {control: true}
      all: {cda: true, positive: true, control: true}
      cda_bias: {cda: true, control: true}
      cda_bias_gen: {cda: true, control: true, generated: true}
  generated:
    type: object
    default: {}
    additionalProperties: false
    properties:
      writer: {type: string, default: cda_bias}
      probability: {type: number, minimum: 0, maximum: 1, default: 0.9}
      neutral_low: {type: number, minimum: 0, maximum: 1, default: 0.4}
      neutral_high: {type: number, minimum: 0, maximum: 1, default: 0.6}
  seeds:
    type: array
    items: {type: integer, minimum: 0}
    minItems: 1
    uniqueItems: true
    default: [0]

  figures:
    description: The models in each figure. Null takes the paper's choice among those present.
    type: object
    default: {}
    additionalProperties: false
    properties:
      figure1: {$ref: "#/$defs/model_list"}
      figure2: {$ref: "#/$defs/model_list"}
      figure3: {$ref: "#/$defs/model_list"}
      figure4: {$ref: "#/$defs/model_list"}
      figure5: {$ref: "#/$defs/model_list"}
  palette:
    description: A colour for any model, such as "#0072B2".
    type: object
    default: {}
    additionalProperties: {type: string, pattern: "^#[0-9a-fA-F]{6}$"}
  embeddings: {$ref: embeddings.schema.yaml}
  evaluation: {$ref: evaluation.schema.yaml}
  report: {$ref: report.schema.yaml}
  sweep: {$ref: sweep.schema.yaml}
  smoke:
    description: The size of the run that `snakemake smoke` makes.
    type: object
    default: {}
    additionalProperties: false
    properties:
      dialogues: {type: integer, minimum: 1, default: 300}
      updates: {type: integer, minimum: 1, default: 200}
  rounds: {$ref: rounds.schema.yaml}
  translation: {$ref: translation.schema.yaml}
  llm: {$ref: llm.schema.yaml}

  resources:
    description: What a job asks for at its first attempt. Changing these reruns nothing.
    type: object
    default: {}
    additionalProperties: false
    properties:
      pretrain: {$ref: "#/$defs/job"}
      finetune: {$ref: "#/$defs/job"}
      generate: {$ref: "#/$defs/job"}
      checkpoint_minutes: {type: number, minimum: 0, default: 10}
      jobs_per_gpu: {type: integer, minimum: 1, maximum: 8, default: 1}

$defs:
  name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
  format: {type: string, default: auto}
  precision: {enum: [auto, fp32, bf16, fp16], default: auto}
  compile: {type: boolean, default: false}
  model_list:
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    uniqueItems: true
    default: null
  columns:
    type: object
    default: {}
    additionalProperties: false
    properties:
      text: {type: [string, "null"], default: null}
      dialogue: {type: [string, "null"], default: null}
      speaker: {type: [string, "null"], default: null}
      turn: {type: [string, "null"], default: null}
  expect:
    description: Warn if what was read differs from this size by more than the tolerance.
    type: object
    default: {}
    additionalProperties: false
    properties:
      dialogues: {type: [integer, "null"], minimum: 1, default: null}
      utterances: {type: [integer, "null"], minimum: 1, default: null}
      examples: {type: [integer, "null"], minimum: 1, default: null}
      train_examples: {type: [integer, "null"], minimum: 1, default: null}
      tolerance: {type: number, minimum: 0, default: 0}
  sample:
    description: Read every dialogue, and use only this many, chosen by a hash of their ids.
    type: [integer, "null"]
    minimum: 1
    default: null
  job:
    type: object
    default: {}
    additionalProperties: false
    properties:
      threads: {type: integer, minimum: 1, default: 4}
      gpu: {type: integer, minimum: 0, default: 1}
      mem_mb: {type: integer, minimum: 1, default: 16000}
      runtime: {description: Minutes., type: integer, minimum: 1, default: 360}
  training:
    type: object
    default: {}
    additionalProperties: false
    properties:
      learning_rate: {type: number, exclusiveMinimum: 0, default: 0.0005}
      batch_size: {type: integer, minimum: 1, default: 32}
      clip: {type: number, minimum: 0, default: 1.0}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1, default: 0.1}
      schedule: {enum: [invsqrt, linear, constant], default: invsqrt}
      warmup_updates: {type: integer, minimum: 0, default: 100}
      decay_gamma: {type: integer, minimum: 1, default: 10000}
      max_epochs: {type: number, exclusiveMinimum: 0, default: 20}
      max_updates: {type: [integer, "null"], minimum: 1, default: null}
      validate_every: {description: Epochs., type: number, exclusiveMinimum: 0, default: 0.25}
      max_valid_examples: {type: [integer, "null"], minimum: 1, default: null}
      patience: {type: integer, minimum: 1, default: 10}
      context_tokens: {type: integer, minimum: 8, default: 512}
      label_tokens: {type: integer, minimum: 2, default: 128}
      balance_bins: {type: number, minimum: 0, maximum: 1, default: 0}
      precision: {$ref: "#/$defs/precision"}
      lora_rank: {type: integer, minimum: 0, default: 0}
      compile: {$ref: "#/$defs/compile"}
