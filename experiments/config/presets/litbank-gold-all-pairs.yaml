# The agent on LitBank with gold mentions, scoring every pair of them over a float32 encoder.
data:
  name: litbank
policy:
  class_path: ClarkManning
  init_args:
    pairs:
      encoder:
        class_path: PretrainedEncoder
        init_args:
          name: FacebookAI/roberta-base
          revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      gradient_share: 0.1
    pooling: MaxMeanPooling
    pass_bias: 0.5
learner: LearningToSearch
pretrain_epochs: 2
epochs: 5
documents_per_update: 8
learning_rate: 0.002
threads: 1
