# The recipe of `multilingual` with French left out, to be scored on fr-litbank.
base: multilingual
data:
  train: [litbank, ontogum-open, openboek]
  weights: [1, 1, 1.2]
