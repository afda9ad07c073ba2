# The baseline of `litbank`: its encoder, detector, pair network, learner and epochs, without clusters.
base: litbank
policy: MentionRanker
policy.drop: false
policy.pass_bias: 1.0
detector.threshold: 0.5
draws: 0
