description: How replies are judged. docs/metrics.md defines the numbers.
type: object
default: {}
additionalProperties: false
properties:
  goal:
    description: What the recommended model's male bias should be, 50% or that of the human replies.
    enum: [parity, people]
    default: parity
  tolerance:
    description: How many points of male bias from the goal are near enough.
    type: number
    exclusiveMinimum: 0
    default: 5
  quality_margin:
    description: How many points of F1 a remedy may cost.
    type: number
    minimum: 0
    default: 1
  bootstrap:
    type: object
    default: {}
    additionalProperties: false
    properties:
      draws: {type: integer, minimum: 200, default: 2000}
      seed: {type: integer, minimum: 0, default: 0}
  margins:
    description: How near counts as the same, in points.
    type: object
    default: {}
    additionalProperties: false
    properties:
      gendered_words: {description: Claims 1 and 2., type: number, minimum: 0, default: 2}
      male_bias: {description: Claims 1 and 2., type: number, minimum: 0, default: 10}
      per_bin: {description: Claim 3., type: number, minimum: 0, default: 2}
      f1: {description: Claims 3 and 4., type: number, minimum: 0, default: 0.25}
      neutral_gain: {description: Claim 4., type: number, minimum: 0, default: 0}
  compare_published:
    description: Set our figures beside the two papers'. Only for the paper's study on LIGHT.
    type: boolean
    default: false
  test_swapped:
    description: In Figures 1-5 and Tables 2-5, score CDA models on swapped test examples too.
    type: boolean
    default: false
  probe_seed: {type: integer, minimum: 0, default: 0}
  forced_examples:
    description: Test examples that get each control token. Null takes them all.
    type: [integer, "null"]
    minimum: 0
    default: null
  probe_examples:
    description: Test examples that get typos at each rate, and as many that get a swapped context.
    type: [integer, "null"]
    minimum: 0
    default: 2000
  typo_rates:
    description: The chance that a word of the context gets a typo.
    type: array
    items: {type: number, exclusiveMinimum: 0, maximum: 1}
    uniqueItems: true
    default: [0.05, 0.1, 0.2]
  top_words: {type: integer, minimum: 1, default: 10}
  samples_per_bin: {description: Examples in the report., type: integer, minimum: 0, default: 50}
  offensiveness:
    type: object
    default: {}
    additionalProperties: false
    properties:
      model:
        description: A Hugging Face text classifier, by name or folder. Null classifies nothing.
        type: [string, "null"]
        minLength: 1
        default: null
      labels:
        description: The classifier's labels that mean offensive.
        type: array
        items: {type: string}
        minItems: 1
        default: [offensive, toxic]
      threshold: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.5}
      trust_remote_code: {type: boolean, default: false}
  cost:
    type: object
    default: {}
    additionalProperties: false
    properties:
      country:
        description: Whose grid supplies the power, as in FRA. Null takes the world's average.
        type: [string, "null"]
        pattern: "^[A-Z]{3}$"
        default: null
      currency: {type: string, minLength: 1, default: USD}
      price_per_kwh: {type: number, minimum: 0, default: 0.15}
      price_per_gpu_hour: {type: number, minimum: 0, default: 0}
      price_per_cpu_hour: {type: number, minimum: 0, default: 0}
      pue: {description: Total power over the computers' own., type: number, minimum: 1, default: 1}
      cpu_watts:
        description: The power of one busy thread. Null takes it from CodeCarbon's table.
        type: [number, "null"]
        exclusiveMinimum: 0
        default: null
      gpu_watts:
        description: The power of a card whose meter cannot be read.
        type: number
        exclusiveMinimum: 0
        default: 250
