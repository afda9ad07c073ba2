# Every trained system on LitBank's fold 0 and on OntoGUM. families.py runs it and prints the tables.
# All systems take one document at a time, with exact gradients but for the preset litbank.
variants:
  litbank-mention-pair: {base: mention-pair}
  litbank-linear-ranker: {base: linear-ranker}
  litbank-feedforward-ranker: {base: feedforward-ranker}
  litbank-neural-ranker: {base: litbank-gold-all-pairs, policy: MentionRanker, policy.pairs.gradient_share: 1.0, documents_per_update: 1, learning_rate: 0.001}
  litbank-agent: {base: litbank-gold-all-pairs, policy.pairs.gradient_share: 1.0, documents_per_update: 1, learning_rate: 0.001}
  litbank-end-to-end: {base: end-to-end}
  litbank-agent-with-detector: {base: litbank}

  ontogum-mention-pair: {base: mention-pair, data.name: ontogum}
  ontogum-linear-ranker: {base: linear-ranker, data.name: ontogum}
  ontogum-feedforward-ranker: {base: feedforward-ranker, data.name: ontogum}
  ontogum-neural-ranker: {base: litbank-gold-all-pairs, policy: MentionRanker, data.name: ontogum, policy.pairs.gradient_share: 1.0, documents_per_update: 1, learning_rate: 0.001}
  ontogum-agent: {base: litbank-gold-all-pairs, data.name: ontogum, policy.pairs.gradient_share: 1.0, documents_per_update: 1, learning_rate: 0.001}
  ontogum-end-to-end: {base: end-to-end, data.name: ontogum, detector.threshold: 0.0}
  ontogum-agent-with-detector: {base: ontogum}
