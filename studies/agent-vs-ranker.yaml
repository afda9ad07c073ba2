# Does merging clusters beat ranking mentions? Both recipes were chosen on fold 0's dev set.
policy.pairs.gradient_share: 1.0
documents_per_update: 1
learning_rate: 0.001
variants:
  agent: {base: litbank-gold}
  ranker: {base: litbank-gold-ranker}
grid:
  data.fold: [0, 1, 2]
  seed: [0, 1, 2]
