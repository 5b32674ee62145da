# Our published report: two small public sets, at the largest settings that two cores allow.
study: small
seeds: [0, 1, 2]
datasets:
  jhmdb:
    format: jhmdb
    shards: 8
    credit: J-HMDB by Jhuang et al., cut from HMDB51 by Kuehne et al., CC BY 4.0
  ut-interaction:
    format: ut-interaction
    shards: 4
    credit: UT-Interaction by Ryoo and Aggarwal
experiments:
  baseline: {}
  motion: {from: motion}
  best: {from: best}
  fast: {from: fast}
papers: [peng, lan]
targets:
  peng:
    seeds: [0]
    max_descriptors_per_video: 1000
    codebook_samples: 64000
    stip_grid: [1000, 4000, 8000, 10000]
    idt_grid: [1000, 4000, 8000, 20000]
  # The three tables differ only in their data.
  peng_table2: {datasets: [jhmdb]}
  peng_table3: {datasets: [ut-interaction]}
  peng_table5: {max_descriptors_per_video: null, codebook_samples: null}
  peng_fig4: {datasets: [jhmdb]}  # the set whose licence lets us show its frames
  peng_fig7: {datasets: [jhmdb]}
  lan:
    seeds: [0]
    max_descriptors_per_video: 500
    training_volumes: 30000
    codebook_samples: 64000
  lan_fig1: {datasets: [jhmdb]}
  lan_fig3: &sweep
    datasets: [jhmdb]
    max_descriptors_per_video: 60
    training_volumes: 6000
    steps: 300
    super_words: 32
  lan_fig4: *sweep
  lan_fig5: *sweep
