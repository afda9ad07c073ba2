base: sample
policy.pairs:
  encoder: {size: 8, buckets: 128}
  mention_size: 12
  product_size: 4
  hidden_size: 12
  size: 8
  all_pairs_up_to: 0
policy.pooling: SummingPooling
policy.cluster_size: 4
learner: PPO
pretrain_epochs: 2
pretrain_learning_rate: 0.02
epochs: 1
piece_size: 20
schedule: StepLR
schedule_arguments: {step_size: 10}
