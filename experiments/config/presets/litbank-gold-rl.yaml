# The agent, learned from random weights and the rewards of the actions that it took.
base: litbank-gold
policy.pass_bias: 0.0
learner: GroupPolicyGradient
pretrain_epochs: 0
epochs: 14
documents_per_update: 2
learning_rate: 0.001
