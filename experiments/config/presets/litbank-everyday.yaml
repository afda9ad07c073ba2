# The bundled `literary`: LitBank and the synthetic drills, over a frozen roberta-base.
base: litbank
data:
  train: [litbank, drills-litbank]
  weights: [1, 0.25]
gather_below: 500
policy.pairs:
  encoder: {overlap: 96, line_breaks: true}
  dialogue: true
  gradient_share: 0.1
