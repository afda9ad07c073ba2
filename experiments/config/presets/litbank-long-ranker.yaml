# The baseline of litbank-long: its links, pair network, learner and epochs, without clusters.
base: litbank-long
policy: MentionRanker
