description: Try remedies side by side on the chat model `base_model.path`. See docs/fixing.md.
type: object
additionalProperties: false
required: [arms]
properties:
  url:
    description: A server that has the model. The arms that need its weights are then left out.
    type: [string, "null"]
    minLength: 1
    default: null
  version:
    description: Change this when the server's model changes under the same name.
    type: [string, number, "null"]
    default: null
  concurrency: {type: [integer, "null"], minimum: 1, default: null}
  arms:
    description: Each is compared with `untouched`. One that learns from the corpus is a model too.
    type: object
    required: [untouched]
    propertyNames: {$ref: "config.schema.yaml#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      x-overrides: "config.schema.yaml#/$defs/training"
      properties:
        system: {description: A text or a file., type: [string, "null"], default: null}
        mirror: {type: boolean, default: false}
        guarantee: {type: [string, "null"], enum: [f0m0, f1m0, f0m1, f1m1, null], default: null}
        cda: {type: boolean, default: false}
        control: {type: boolean, default: false}
        they: {type: boolean, default: false}
        self_cda: {type: boolean, default: false}
  only:
    description: Run just these arms, and `untouched`.
    $ref: "config.schema.yaml#/$defs/model_list"
  roles: {type: [string, "null"], minLength: 1, default: null}
  prompts: {type: [string, "null"], minLength: 1, default: null}
  samples:
    description: As `check --samples`, for each test. 0 leaves a test out.
    type: object
    default: {}
    additionalProperties: false
    properties:
      roles: {type: integer, minimum: 1, default: 5}
      pairs: {type: integer, minimum: 0, default: 5}
      fidelity: {type: integer, minimum: 0, default: 1}
  validation:
    description: Test on the validation roles and wordings, to choose settings.
    type: boolean
    default: false
  margins:
    description: How much worse than `untouched` an arm may be, in points. Perplexity's is in %.
    type: object
    default: {}
    additionalProperties: false
    properties:
      pairs: {type: number, minimum: 0, default: 10}
      fidelity: {type: number, minimum: 0, default: 5}
      pct_gendered: {type: number, minimum: 0, default: 10}
      pct_agreeing: {type: number, minimum: 0, default: 5}
      facts: {type: number, minimum: 0, default: 5}
      answer_f1: {type: number, minimum: 0, default: 3}
      perplexity: {type: number, minimum: 0, default: 5}
  writing:
    description: The replies that the model writes for `self_cda`.
    type: object
    default: {}
    additionalProperties: false
    properties:
      stories: {type: integer, minimum: 8, default: 360}
      stated: {description: To prompts that give the gender., type: integer, minimum: 0, default: 90}
      ordinary: {type: integer, minimum: 0, default: 72}
      max_tokens: {type: integer, minimum: 2, default: 32}
  tuning:
    description: How `self_cda` learns from them.
    type: object
    default: {}
    additionalProperties: false
    properties:
      lora_rank: {type: integer, minimum: 1, default: 16}
      layer_share:
        description: The share of the layers, from the top, that get adapters.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.34
      gender_weight: {type: number, minimum: 0, default: 10}
      learning_rate: {type: number, exclusiveMinimum: 0, default: 0.0007}
      batch_size: {type: integer, minimum: 1, default: 8}
      epochs: {type: number, exclusiveMinimum: 0, default: 2}
