# The first stage of the bundled `general`: OntoGUM and the drills, tuning half of roberta-base.
base: ontogum
data:
  train: [ontogum, drills]
  weights: [1, 0.4]
gather_below: 300
policy.pass_bias: -0.5
policy.pairs:
  encoder:
    class_path: TunedEncoder
    init_args:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      layers: [4, 6, 8, 10, 12]
      overlap: 96
      line_breaks: true
      top_layers: 6
      lora_rank: 16
  dialogue: true
  gradient_share: 0.1
pretrain_epochs: 4
epochs: 8
frozen_epochs: 5
schedule: LinearLR
schedule_arguments: {start_factor: 1.0, end_factor: 0.1, total_iters: 2100}
average: 0.995
threads: 2
