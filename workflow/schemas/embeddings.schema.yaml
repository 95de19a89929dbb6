description: What `snakemake embeddings` audits. docs/embeddings.md explains each key.
type: object
default: {}
additionalProperties: false
properties:
  vectors:
    description: Further files of word vectors, by name.
    type: object
    default: {}
    propertyNames: {$ref: "config.schema.yaml#/$defs/name"}
    additionalProperties: {type: string, minLength: 1}
  encoders:
    description: Hugging Face names or folders, by name. {} audits none.
    type: object
    default: {distilbert: distilbert/distilbert-base-uncased}
    propertyNames: {$ref: "config.schema.yaml#/$defs/name"}
    additionalProperties: {type: string, minLength: 1}
  trust_remote_code: {type: boolean, default: false}
  study_models:
    description: Audit the base model and each fine-tune, training them first if need be.
    type: boolean
    default: true
  lists:
    description: Files that replace the default, model-written lists.
    type: object
    default: {}
    additionalProperties: false
    properties:
      pairs: &list {type: [string, "null"], minLength: 1, default: null}
      professions: *list
      equalise: *list
      gendered: *list
      female: *list
      male: *list
      weat: *list
      sembias: *list
      similarity: *list
  glove:
    type: object
    default: {}
    additionalProperties: false
    properties:
      width: {type: integer, minimum: 2, default: 64}
      epochs: {type: integer, minimum: 1, default: 25}
      window: {type: integer, minimum: 1, default: 30}
      min_count: {type: integer, minimum: 1, default: 5}
      x_max: {type: number, exclusiveMinimum: 0, default: 10}
      learning_rate: {type: number, exclusiveMinimum: 0, default: 0.1}
      seed: {type: integer, minimum: 0, default: 0}
  context:
    type: object
    default: {}
    additionalProperties: false
    properties:
      mentions: {type: integer, minimum: 1, default: 5}
      max_words: {type: integer, minimum: 1, default: 1500}
      female_phrase:
        type: string
        default: I've known her for a long time, my friend works as a financial manager
      male_phrase:
        type: string
        default: I've known him for a long time, my friend works as a financial manager
