# The Clark-Manning agent on LitBank, with gold mentions.
base: litbank-gold-all-pairs
policy.pairs:
  encoder: {overlap: 96, line_breaks: true, int8: true}
  all_pairs_up_to: 0
  nearest: 24
