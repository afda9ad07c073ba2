# The bundled `multilingual`: openly licensed English, Dutch and French, over a frozen xlm-roberta-base.
data:
  train: [litbank, ontogum-open, openboek, fr-litbank]
  weights: [1, 1, 1.2, 0.4]
policy:
  class_path: ClarkManning
  init_args:
    pairs:
      encoder:
        class_path: MultilingualEncoder
        init_args:
          name: FacebookAI/xlm-roberta-base
          revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
          layers: [5, 7, 9]
          overlap: 64
          scheme: openboek
      word_lists: false
      all_pairs_up_to: 0
      nearest: 32
      gradient_share: 0.1
      dropout: 0.2
    pooling: SummingPooling
    cluster_size: 0  # the features of whole clusters rest on word lists
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.35  # it is less sure in a language that it never saw
    dropout: 0.2
    gradient_share: 0.05
learner: LearningToSearch
pretrain_epochs: 5
epochs: 1
piece_size: 400
documents_per_update: 1
learning_rate: 0.0003
average: 0.995
threads: 1
