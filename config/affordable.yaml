# Every table and figure on the papers' data, within 400 core-hours and 400 GB.
# docs/papers.md says what this study gives up to stay within them.
study: affordable
seed: 0
max_descriptors_per_video: 4000
datasets:
  hmdb51: {format: hmdb51, store: never, credit: "Kuehne et al. 2011, CC BY 4.0"}
  ucf101: {format: ucf101, store: never, credit: "Soomro, Zamir and Shah 2012"}
  ucf50: {format: ucf50, store: never, credit: Reddy and Shah 2013}
  hollywood2: {format: hollywood2, store: never, credit: "Marszalek, Laptev and Schmid 2009"}
experiments:
  baseline: {datasets: [ucf101]}
papers: [peng, lan]
targets:
  peng: {half_precision: true, super_words: 256, codebook_samples: 100000}
  peng_fig6: &sizes
    datasets: [ucf101]
    super_grid: [16, 64, 256, 512]
    stip_grid: [1000, 4000, 8000, 10000]
    idt_grid: [1000, 4000, 8000, 20000]
  peng_fig7: *sizes
  lan: {half_precision: true, super_words: 128, training_volumes: 25000, codebook_samples: 100000}
  lan_fig3: &sweep {max_descriptors_per_video: 500, super_words: 64}
  lan_fig4: *sweep
  lan_fig5: *sweep
