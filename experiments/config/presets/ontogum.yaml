# The agent on OntoGUM, finding its own mentions. Those that it leaves alone are dropped.
base: litbank-gold-all-pairs
data:
  name: ontogum
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.03
    per_token: 0.3
    joint: true
pretrain_epochs: 7
epochs: 3
policy.pairs.gradient_share: 1.0
documents_per_update: 1
learning_rate: 0.001
