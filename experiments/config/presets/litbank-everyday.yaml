# The bundled `literary`: LitBank and the synthetic drills, with two heads over a frozen roberta-base.
# It plays greedily and without drop, since models that have no detector borrow this one.
base: litbank
data:
  train: [litbank, drills-litbank]
  weights: [1, 0.3]
gather_below: 500
policy.pass_bias: 0.0
policy.drop: false
policy.drop_bias: 0.0
policy.pairs.heads: 2
detector.heads: 2
detector.threshold: 0.5
draws: 0
epochs: 4
