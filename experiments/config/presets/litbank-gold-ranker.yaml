# The agent's baseline: its pair network, features, candidates, learner and epochs, without clusters.
base: litbank-gold
policy: MentionRanker
