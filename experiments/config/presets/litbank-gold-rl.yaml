# The agent, learned from random weights and the rewards of the actions that it took.
base: litbank-gold
policy.pass_bias: 0.0
learner: GroupPolicyGradient
learner.games: 16
pretrain_epochs: 0
epochs: 12
documents_per_update: 2
learning_rate: 0.001
