# The baseline of `litbank`: its encoder, detector, pair network, learner and epochs, without clusters.
base: litbank
policy: MentionRanker
