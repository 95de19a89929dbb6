description: What `snakemake sweep` tries. By default, the paper's dropout sweep.
type: object
default: {}
additionalProperties: false
properties:
  setting: {description: Any key of `training`., type: string, default: dropout}
  values:
    description: >-
      For dropout, null takes 0.1 to 0.2 in steps of 0.025. For learning_rate, it takes the study's
      own rate times 1, 3, 10 and 30.
    type: [array, "null"]
    minItems: 1
    uniqueItems: true
    default: null
  models:
    description: Null takes `all` and `cda_bias_gen`, or every model in a study with neither.
    type: [array, "null"]
    items: {type: string}
    minItems: 1
    uniqueItems: true
    default: null
