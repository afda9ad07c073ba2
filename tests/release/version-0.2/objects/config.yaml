policy:
  class_path: clustercoref.agents.systems.clark_manning.ClarkManning
  made_in_python:
    max_candidates: 8
    pass_bias: 0.0
    agenda: left-to-right
    links_per_mention: 4
    digest: 2ed7f5ec
learner:
  class_path: clustercoref.agents.learners.ppo.PPO
  made_in_python:
    gamma: 0.5
    gae_lambda: 0.9
    clip: 0.2
    passes: 2
    value_weight: 0.5
    entropy_weight: 0.01
    supervised_weight: 1.0
    games: 2
    minibatches: 4
    max_kl: 0.05
    digest: 0df3b1bb
detector: null
reward: b3
reward_singletons: keep
data:
  name: null
  fold: 0
  train: documents given in Python
  dev: documents given in Python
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
gather_below: 0
frozen_epochs: 0
threads: 1
