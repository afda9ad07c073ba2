# The recipe of `multilingual` with Dutch left out, to be scored on openboek.
base: multilingual
data:
  train: [litbank, ontogum-open, fr-litbank]
  weights: [1, 1, 0.4]
