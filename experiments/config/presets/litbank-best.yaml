# The most accurate recipe with predicted mentions: `litbank` over 20 layers of roberta-large.
base: litbank
policy.pairs.encoder:
  name: FacebookAI/roberta-large
  revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
  layers: [8, 12, 16, 18, 20]
