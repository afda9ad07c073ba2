# Shows that the install works: offline, in under a minute.
data:
  name: sample
policy:
  class_path: ClarkManning
  init_args:
    pairs:
      encoder: HashedEncoder
      mention_size: 64
      product_size: 16
      hidden_size: 64
      size: 32
    pooling: MaxMeanPooling
learner: LearningToSearch
pretrain_epochs: 8
pretrain_learning_rate: 0.003
epochs: 6
learning_rate: 0.001
average: 0.95
threads: 1
