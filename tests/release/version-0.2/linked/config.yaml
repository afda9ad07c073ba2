policy:
  class_path: clustercoref.agents.ClarkManning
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
        all_pairs_up_to: 0
        dialogue: false
    pooling:
      class_path: clustercoref.agents.SummingPooling
    cluster_size: 4
    agenda: left-to-right
    max_candidates: 8
    links_per_mention: 4
    pass_bias: 0.0
learner:
  class_path: clustercoref.agents.PPO
  init_args:
    gamma: 0.5
    gae_lambda: 0.9
    clip: 0.2
    passes: 2
    value_weight: 0.5
    entropy_weight: 0.01
    supervised_weight: 1.0
    games: 8
    minibatches: 4
    max_kl: 0.05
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
pretrain_epochs: 2
pretrain_learning_rate: 0.02
epochs: 1
learning_rate: 0.001
weight_decay: 0.01
average: 0.95
device: cpu
start_from: null
documents_per_update: null
optimiser: AdamW
optimiser_arguments: null
schedule: StepLR
schedule_arguments:
  step_size: 10
rate_factors: null
max_gradient_norm: 1.0
score_every: null
patience: null
piece_size: 20
gather_below: 0
frozen_epochs: 0
threads: 1
