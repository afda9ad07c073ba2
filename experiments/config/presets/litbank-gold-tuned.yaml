# The agent on LitBank with gold mentions, over roberta-large. Its gain comes from the larger encoder:
# the last two epochs tune the top layer by LoRA, and add nothing on dev.
base: litbank-gold-all-pairs
policy.pairs:
  encoder:
    class_path: TunedEncoder
    init_args:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      layers: [8, 12, 16, 18, 20]
      overlap: 96
      line_breaks: true
      top_layers: 1
      lora_rank: 16
pretrain_epochs: 2
epochs: 5
frozen_epochs: 5
documents_per_update: 1
learning_rate: 0.001
