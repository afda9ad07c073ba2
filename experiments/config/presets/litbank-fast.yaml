# The fastest recipe with predicted mentions: five layers of distilroberta, one head, greedy play.
base: litbank-gold
policy:
  pairs:
    encoder:
      name: distilbert/distilroberta-base
      revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b
      layers: [2, 3, 4, 5]
      window: 384
      overlap: 64
  pooling: SummingPooling
  pass_bias: 0.0
  drop: true
  drop_bias: 0.5
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.1
    dropout: 0.2
    gradient_share: 0.05
pretrain_epochs: 5
epochs: 1
best_among: learner
documents_per_update: 1
learning_rate: 0.001
