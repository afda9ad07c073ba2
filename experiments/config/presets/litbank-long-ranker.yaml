# Its baseline: the same links, pair network, candidates, learner and epochs, without clusters.
base: litbank-long
policy: MentionRanker
