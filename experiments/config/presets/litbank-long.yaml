# The agent for documents of any length, with gold mentions. It trains on LitBank alone.
base: litbank-gold-all-pairs
policy.pairs.all_pairs_up_to: 0
policy.pooling: SummingPooling
policy.max_candidates: 16
