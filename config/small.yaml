# Our published report: both papers' tables, figures and claims, on two small public data sets.
# It must build in about two hours on two cores, within 30 GB. The settings were chosen by cost and
# statistical power, and not by their scores. docs/report.md gives the reasons in full.
study: small
# Two or three seeds would widen the intervals, and four would barely narrow them. Five do not fit,
# so the time goes to higher caps on the descriptors of each video.
seed: 0
datasets:
  # The official splits give scores that others can compare, but test only 564 of the 928 clips.
  jhmdb:
    format: jhmdb
    shards: 8
    store: never # saves disk, but codebooks of learned descriptors then see at most 200 videos
    credit: &jhmdb J-HMDB by Jhuang et al., cut from HMDB51 by Kuehne et al., CC BY 4.0
  # Most claims use every clip. Four folds train on about as many clips as an official split does.
  # The same `shards` shares the extracted features.
  jhmdb-cv: {format: jhmdb, shards: 8, folds: 4, store: never, credit: *jhmdb}
  # A second kind of footage, whose clips are long enough for every frame step of MIFS.
  ut-interaction:
    format: ut-interaction
    shards: 4
    store: never
    credit: UT-Interaction by Ryoo and Aggarwal
experiments: # No claim rests on these. config/methods.yaml adds `motion` and more seeds.
  baseline: {datasets: &comparable [jhmdb, ut-interaction]}
  fast: {from: fast, datasets: *comparable}
  best: {from: best, datasets: *comparable}
papers: [peng, lan]
targets:
  peng:
    datasets: &claimed [jhmdb-cv, ut-interaction]
    half_precision: true
    max_descriptors_per_video: 1000
    codebook_samples: 64000
    super_words: 256 # the size that the paper recommends, in half the disk of its tables' 512
    stip_grid: [1000, 4000, 8000, 10000]
    idt_grid: [1000, 4000, 8000, 20000]
  # Tables 2 to 4 differ only in their data, so Table 4 shows the other two together.
  peng_table2: {datasets: [jhmdb-cv]}
  peng_table3: {datasets: [ut-interaction]}
  peng_fig4: {datasets: [jhmdb]} # the data set whose licence lets us show its frames
  # UT-Interaction's 120 clips cannot resolve the point or two between codebook sizes.
  peng_fig6: {datasets: [jhmdb-cv]}
  peng_fig7: {datasets: [jhmdb-cv]}
  lan:
    datasets: *claimed
    half_precision: true
    max_descriptors_per_video: 750
    codebook_samples: 32000
    super_words: 128
    # All networks, also in the sweeps, share these volumes and take the default 1,000 steps.
    # The disk limits their number: each of the five vocabulary sets stores 1.5 GB of them.
    training_volumes: 20000
  lan_fig1: {datasets: [jhmdb]}
  # The sweeps apply 32 networks to every clip, so they describe far fewer trajectories. As in the
  # paper, they use the first official split. Cross-validation would need twice as many networks.
  lan_fig3: &sweep {datasets: [jhmdb], max_descriptors_per_video: 80, super_words: 32}
  lan_fig4: *sweep
  lan_fig5: *sweep
