# Every table and figure on the papers' data, at an eighth of the time of paper.yaml and a quarter
# of its disk. docs/papers.md says what each saving loses.
study: affordable
seed: 0
max_descriptors_per_video: 4000
datasets:
  hmdb51: {format: hmdb51, store: never, credit: "Kuehne et al. 2011, CC BY 4.0"}
  ucf101: {format: ucf101, store: never, credit: "Soomro, Zamir and Shah 2012"}
  ucf50: {format: ucf50, store: never, credit: Reddy and Shah 2013}
  hollywood2: {format: hollywood2, store: never, credit: "Marszalek, Laptev and Schmid 2009"}
experiments:
  baseline: {}
papers: [peng, lan]
targets:
  peng: {half_precision: true, super_words: 256, codebook_samples: 100000}
  peng_fig6: {datasets: [ucf101]}
  lan: {half_precision: true, training_volumes: 50000, codebook_samples: 100000}
  lan_fig3: &sweep {max_descriptors_per_video: 500, super_words: 128}
  lan_fig4: *sweep
  lan_fig5: *sweep
