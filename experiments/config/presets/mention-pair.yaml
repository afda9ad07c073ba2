# A classifier of pairs over the agent's encoder and pair network, with gold mentions.
base: litbank-gold
policy: MentionPair
learner: Supervised
pretrain_epochs: 0
epochs: 7
