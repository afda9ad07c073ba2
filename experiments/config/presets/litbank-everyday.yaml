# The bundled `literary`: LitBank and the synthetic drills, with one head over a frozen roberta-base.
base: litbank-gold-all-pairs
data:
  train: [litbank, drills-litbank]
  weights: [1, 0.25]
gather_below: 500
policy.pass_bias: 0.0
policy.pairs:
  encoder: {overlap: 96, line_breaks: true}
  dialogue: true
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.5
    dropout: 0.2
pretrain_epochs: 6
epochs: 7
documents_per_update: 1
learning_rate: 0.001
