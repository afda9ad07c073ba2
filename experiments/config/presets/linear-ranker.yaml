# A log-linear ranker with no encoder, with gold mentions.
data:
  name: litbank
policy:
  class_path: LinearRanker
  init_args:
    pass_bias: -1.0
learner: Supervised
pretrain_epochs: 0
epochs: 4
learning_rate: 0.02
threads: 1
