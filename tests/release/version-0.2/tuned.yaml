base: sample
policy.pairs:
  encoder:
    class_path: TunedEncoder
    init_args: {name: tiny, layers: [1, 2], window: 64, overlap: 8, line_breaks: true, top_layers: 1, lora_rank: 2}
  mention_size: 12
  product_size: 4
  hidden_size: 12
  size: 8
  dropout: 0.0
  dialogue: true
policy.cluster_size: 4
detector:
  class_path: LearnedDetector
  init_args: {size: 16, dropout: 0.0, joint: true, genres: true, threshold: 0.2}
pretrain_epochs: 4
pretrain_learning_rate: 0.02
epochs: 1
frozen_epochs: 3
gather_below: 20
