# The agent on your licensed OntoNotes, finding its own mentions. Give --data.train and --data.dev.
base: ontogum
data:
  name: null
  singletons: drop
policy.pairs.genres: true
pretrain_epochs: 4
epochs: 2
threads: null
