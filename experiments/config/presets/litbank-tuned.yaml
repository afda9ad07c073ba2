# The same, finding its own mentions.
base: litbank-gold-tuned
policy.pass_bias: 0.0
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.5
    dropout: 0.2
pretrain_epochs: 6
epochs: 3
documents_per_update: 1
learning_rate: 0.001
