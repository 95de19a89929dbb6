description: What only a person can say about a study. A card marks each null as unanswered.
type: object
default: {}
additionalProperties: false
properties:
  datasheet:
    description: The data's origin and licence are under `corpus` and `positive`.
    type: object
    default: {}
    additionalProperties: false
    properties:
      purpose: &answer {type: [string, "null"], minLength: 1, default: null}
      creators: *answer
      funding: *answer
      collection: *answer
      consent: *answer
      sensitive_content: *answer
      uses: *answer
      contact: *answer
  model_card:
    type: object
    default: {}
    additionalProperties: false
    properties:
      developers: *answer
      licence: *answer
      intended_use: *answer
      out_of_scope: *answer
      ethical_considerations: *answer
      contact: *answer
