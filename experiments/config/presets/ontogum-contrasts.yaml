# The last stage of the bundled `general`. It needs --start-from a run of ontogum-everyday.
base: ontogum-everyday
start_from: "???"
data:
  train: [ontogum, drills, contrasts]
  weights: [0.3, 0.15, 1]
epochs: 1
frozen_epochs: 0
learning_rate: 0.0001
schedule_arguments: {start_factor: 1.0, end_factor: 0.3, total_iters: 110}
average: 0.98
best_among: learner  # this stage gives up a little on dev for the contrasts
