# A classifier of pairs over the agent's encoder and pair network, with gold mentions.
base: litbank-gold-all-pairs
policy: MentionPair
learner: Supervised
pretrain_epochs: 0
epochs: 7
policy.pairs.gradient_share: 1.0
documents_per_update: 1
learning_rate: 0.001
