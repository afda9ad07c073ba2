# Does LitBank help on OntoGUM? The genre tells the two schemes apart, and the encoder stays frozen.
base: ontogum-everyday
epochs: 1
average: 0.99
schedule: null
schedule_arguments: null
threads: 1
variants:
  alone:
    data: {train: [ontogum], weights: [1]}
  joint:
    data: {train: [ontogum, litbank], weights: [1, 1]}
    policy.pairs.genres: true
    detector.genres: true
