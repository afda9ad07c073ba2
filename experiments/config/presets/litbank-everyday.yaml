# The bundled `literary`: LitBank and the drills, with the top of roberta-base tuned by LoRA.
base: ontogum-everyday
data:
  name: litbank
  train: [litbank, drills-litbank]
  weights: [1, 0.25]
gather_below: 500
policy.pass_bias: 0.0
detector: {threshold: 0.5, per_token: 0.4, dropout: 0.2, joint: false}
pretrain_epochs: 5
epochs: 4
frozen_epochs: 6
average: 0.99
