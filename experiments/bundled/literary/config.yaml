policy:
  class_path: clustercoref.agents.ClarkManning
  init_args:
    pairs:
      class_path: clustercoref.agents.PairNetwork
      init_args:
        encoder:
          class_path: clustercoref.agents.PretrainedEncoder
          init_args:
            name: FacebookAI/roberta-base
            revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
            layers: null
            window: 512
            overlap: 96
            line_breaks: true
            mixed_precision: false
            int8: true
        mention_size: 256
        product_size: 76
        hidden_size: 128
        size: 64
        dropout: 0.3
        genres: false
        gradient_share: 0.1
        all_pairs_up_to: 0
        dialogue: true
        word_lists: true
        heads: 2
        nearest: 24
        attention: true
    pooling:
      class_path: clustercoref.agents.SummingPooling
    cluster_size: 32
    agenda: left-to-right
    max_candidates: 8
    links_per_mention: 4
    pass_bias: 0.0
    drop: false
    drop_bias: 0.0
    entity_size: 0
learner:
  class_path: clustercoref.agents.LearningToSearch
  init_args:
    loss: margin
    cost_scale: 1.0
    oracle_decay: 0.8
    oracle_epochs: 0
    rollout_steps: 0
    state_share: 1.0
    supervised_weight: 1.0
    temperature: 0.0
detector:
  class_path: clustercoref.agents.LearnedDetector
  init_args:
    encoder: null
    proposals: null
    threshold: 0.5
    per_token: 0.4
    max_width: 40
    joint: false
    size: 256
    dropout: 0.2
    genres: false
    heads: 2
    gradient_share: 0.05
reward: b3
reward_singletons: keep
data:
  name: litbank
  fold: 0
  train:
  - litbank
  - drills-litbank
  dev: null
  test: null
  singletons: keep
  weights:
  - 1.0
  - 0.3
  format: null
  language: null
label: null
seed: 0
init: null
pretrain_epochs: 6
pretrain_learning_rate: 0.001
epochs: 4
learning_rate: 0.001
weight_decay: 0.01
average: 0.99
device: cpu
start_from: null
documents_per_update: 1
optimiser: AdamW
optimiser_arguments: null
schedule: null
schedule_arguments: null
rate_factors: null
max_gradient_norm: 1.0
score_every: null
patience: null
piece_size: null
gather_below: 500
frozen_epochs: 0
best_among: learner
allow_seen: false
draws: 0
play_for: null
threads: 1
