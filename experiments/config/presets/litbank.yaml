# The agent on LitBank, finding its own mentions. It plays for the reward that it expects.
base: litbank-gold
policy:
  pairs: {heads: 4, attention: true, dialogue: true}
  pooling: SummingPooling
  pass_bias: 0.75
  drop: true
  drop_bias: 0.5
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.1
    dropout: 0.2
    heads: 4
    gradient_share: 0.05
draws: 96
pretrain_epochs: 6
epochs: 1
best_among: learner
documents_per_update: 1
learning_rate: 0.001
