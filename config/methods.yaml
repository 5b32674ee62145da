# The README's table: our methods beside the papers' recipe and a pretrained network alone.
study: methods
seeds: [0, 1, 2]
datasets:
  jhmdb: {format: jhmdb, shards: 8}
  ut-interaction: {format: ut-interaction, shards: 8}
experiments:
  baseline: {}
  fast: {from: fast}
  motion: {from: motion}
  # What a user could do without us: X-CLIP as it is published, and a linear classifier.
  network:
    features: network
    network: microsoft/xclip-base-patch32
    feature_options: {mirror_half: false}
    classifier: ridge
  best: {from: best}
