# A feed-forward ranker over static word vectors, with gold mentions.
data:
  name: litbank
policy:
  class_path: FeedForwardRanker
  init_args:
    encoder:
      class_path: StaticEncoder
      init_args:
        name: FacebookAI/roberta-base
        revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    pass_bias: -0.5
learner: Supervised
pretrain_epochs: 0
epochs: 5
learning_rate: 0.002
threads: 1
