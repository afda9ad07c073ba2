# Lee et al.'s model, from raw tokens. Where singletons are dropped, set detector.threshold to 0.
data:
  name: litbank
policy:
  class_path: EndToEnd
  init_args:
    encoder:
      class_path: LstmEncoder
      init_args:
        words:
          class_path: StaticEncoder
          init_args:
            name: FacebookAI/roberta-base
            revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    pass_bias: -1.0
detector:
  class_path: PrunedSpans
  init_args:
    threshold: 0.5
learner: Supervised
pretrain_epochs: 0
epochs: 8
learning_rate: 0.003
threads: 1
