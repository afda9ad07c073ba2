# Every learner, each with settings of its own, on LitBank's fold 0 with gold mentions.
best_among: learner
# All pairs over a float32 encoder, as in litbank-gold-all-pairs:
policy.pairs:
  all_pairs_up_to: 3000
  encoder: {overlap: 128, line_breaks: false, int8: false}
variants:
  # After two supervised epochs:
  agent-search: {base: litbank-gold}
  ranker-search: {base: litbank-gold-ranker}
  ranker-supervised: {base: litbank-gold-ranker, learner: Supervised, policy.pass_bias: 1.0, epochs: 10}
  ranker-rescaling: {base: litbank-gold-ranker, learner: RewardRescaling}

  # From random weights and rewards alone:
  scratch-group: {base: litbank-gold-rl, learner.games: 8, epochs: 14}
  scratch-ppo:
    base: litbank-gold-rl
    learner: PPO
    learner.games: 6
    learner.gamma: 0
    learner.passes: 1
    learner.entropy_weight: 0.4
    learner.supervised_weight: 0
    documents_per_update: 4
    epochs: 7
  scratch-reinforce:
    base: litbank-gold-rl
    learner: Reinforce
    learner.gamma: 0
    learner.entropy_weight: 0.1
    learner.supervised_weight: 0
    epochs: 10
grid:
  seed: [0, 1, 2]
