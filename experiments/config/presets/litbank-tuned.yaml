# The agent on LitBank, finding its own mentions, over roberta-large. Its gain comes from the larger
# encoder: the last two epochs tune the top layers by LoRA, and a frozen encoder does as well.
base: litbank-gold-tuned
policy.pairs.encoder.top_layers: 2
policy.pass_bias: 0.0
detector:
  class_path: LearnedDetector
  init_args:
    threshold: 0.5
    dropout: 0.2
pretrain_epochs: 5
epochs: 3
frozen_epochs: 6
