# Hobbs's algorithm on OntoGUM's trees, with gold mentions. It has nothing to train.
data:
  name: ontogum
policy: Hobbs
learner: Supervised
