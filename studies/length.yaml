# The agent and its ranker on the two long corpora. length.py runs it, and scores them by length.
best_among: learner
variants:
  openboek-agent: {base: openboek}
  openboek-ranker: {base: openboek, policy: MentionRanker}
  fr-litbank-agent: {base: fr-litbank}
  fr-litbank-ranker: {base: fr-litbank, policy: MentionRanker}
grid:
  seed: [0, 1, 2]
