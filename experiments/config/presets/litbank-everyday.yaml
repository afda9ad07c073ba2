# The bundled `literary`: LitBank and the synthetic drills, over a frozen roberta-base.
base: litbank
data:
  train: [litbank, drills-litbank]
  weights: [1, 0.25]
gather_below: 500
policy.pairs.dialogue: true
