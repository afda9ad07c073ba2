policy:
  class_path: upgraded.BestPair
  init_args:
    pairs:
      class_path: clustercoref.agents.PairNetwork
      init_args:
        encoder:
          class_path: clustercoref.agents.HashedEncoder
          init_args:
            size: 8
            buckets: 128
        mention_size: 12
        product_size: 4
        hidden_size: 12
        size: 8
        dropout: 0.3
        genres: false
        gradient_share: 1.0
        all_pairs_up_to: 3000
        dialogue: false
learner:
  class_path: clustercoref.agents.Supervised
detector: null
reward: b3
reward_singletons: keep
data:
  name: sample
  fold: 0
  train: null
  dev: null
  test: null
  singletons: keep
  weights: null
  format: null
  language: null
label: null
seed: 0
init: null
pretrain_epochs: 0
pretrain_learning_rate: 0.003
epochs: 1
learning_rate: 0.02
weight_decay: 0.01
average: 0.95
device: cpu
start_from: null
documents_per_update: null
optimiser: AdamW
optimiser_arguments: null
schedule: null
schedule_arguments: null
rate_factors: null
max_gradient_norm: 1.0
score_every: null
patience: null
piece_size: null
gather_below: 0
frozen_epochs: 0
threads: 1
