# Real clips, at the largest settings that two cores allow. They are not part of the project:
# config/README.md says what they are.
study: clips
seed: 0
max_descriptors_per_video: null
datasets:
  ucf8:
    format: csv
    path: ../../shared/data/ucf101/videos.csv
    credit: from UCF101, by Soomro, Zamir and Shah
  jhmdb:
    format: csv
    path: ../../shared/data/jhmdb/videos.csv
    credit: J-HMDB by Jhuang et al., cut from HMDB51 by Kuehne et al., CC BY 4.0
experiments:
  baseline: {features: idt, descriptors: [hog, hof, mbhx, mbhy], encoder: fv, words: 256}
papers: [peng, lan]
targets:
  peng:
    max_descriptors_per_video: 1000
    codebook_samples: 64000
    stip_grid: [1000, 3000, 8000]
    idt_grid: [1000, 3000, 8000]
  # The three tables differ only in their data: each gets the set that is nearest to the paper's.
  peng_table2: {datasets: [jhmdb]}
  peng_table3: {datasets: [ucf8]}
  peng_table4: {datasets: [ucf8]}
  peng_table5: {max_descriptors_per_video: null, codebook_samples: null}
  peng_fig7: {datasets: [ucf8]}
  peng_fig4: {datasets: [jhmdb]}  # the set whose licence lets us show its frames
  lan:
    share_passes: true
    max_descriptors_per_video: 500
    training_volumes: 50000
    codebook_samples: 64000
  lan_fig1: {datasets: [jhmdb]}
  lan_fig3: &sweep
    datasets: [jhmdb]
    max_descriptors_per_video: 100
    training_volumes: 10000
    codebook_samples: 32000
  lan_fig4: *sweep
  lan_fig5: *sweep
