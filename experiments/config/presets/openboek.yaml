# The agent on long Dutch texts, with gold mentions.
base: litbank-long
data:
  name: openboek
policy.pairs.encoder:
  name: FacebookAI/xlm-roberta-base
  revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
  overlap: 64
piece_size: 400
documents_per_update: 4
policy.pass_bias: 0.0
learner.cost_scale: 0.3
pretrain_epochs: 4
epochs: 2
learning_rate: 0.001
