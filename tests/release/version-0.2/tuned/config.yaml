policy:
  class_path: clustercoref.agents.ClarkManning
  init_args:
    pairs:
      class_path: clustercoref.agents.PairNetwork
      init_args:
        encoder:
          class_path: clustercoref.agents.TunedEncoder
          init_args:
            name: tiny
            revision: 128fef66fdfa36a35f3b7daf98900f8ed2d1ed5413222921cec9a2227936ab4c
            layers:
            - 1
            - 2
            window: 64
            overlap: 8
            line_breaks: true
            mixed_precision: false
            top_layers: 1
            lora_rank: 2
            rate_factor: null
            checkpointing: false
        mention_size: 12
        product_size: 4
        hidden_size: 12
        size: 8
        dropout: 0.0
        genres: false
        gradient_share: 1.0
        all_pairs_up_to: 3000
        dialogue: true
    pooling:
      class_path: clustercoref.agents.MaxMeanPooling
    cluster_size: 4
    agenda: left-to-right
    max_candidates: 8
    links_per_mention: 4
    pass_bias: 0.0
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
    threshold: 0.2
    per_token: 0.4
    max_width: 40
    joint: true
    size: 16
    dropout: 0.0
    genres: true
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
pretrain_epochs: 4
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
schedule: null
schedule_arguments: null
rate_factors: null
max_gradient_norm: 1.0
score_every: null
patience: null
piece_size: null
gather_below: 20
frozen_epochs: 3
threads: 1
