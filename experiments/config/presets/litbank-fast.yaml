# The fastest recipe with predicted mentions: five layers of distilroberta, one head, greedy play.
base: litbank
policy:
  pairs:
    encoder:
      name: distilbert/distilroberta-base
      revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b
      layers: [2, 3, 4, 5]
      window: 384
      overlap: 64
    heads: 1
    attention: false
    dialogue: false
  pass_bias: 0.0
detector.heads: 1
draws: 0
pretrain_epochs: 5
