# The demo: synthetic clips and small codebooks. It shows that everything runs, and no more.
study: demo
seed: 0
datasets:
  synthetic: {format: demo}
  synthetic_multi: {format: demo, multi_label: true}
  synthetic_long: {format: demo, recordings: true, performers: 8}
experiments:
  baseline: {features: idt, descriptors: [hog, hof, mbhx, mbhy], encoder: fv, words: 16}
  histogram: {encoder: vq, words: 128}
  appearance: {descriptors: [hog], words: 16}
papers: [peng, lan]
targets:
  peng:
    datasets: [synthetic]  # the paper has no multi-label set
    words: 128
    super_words: 16
    super_grid: [4, 16]
    stip_grid: [32, 128]
    idt_grid: [32, 128]
  lan:
    share_passes: true
    max_descriptors_per_video: 100
    super_words: 8
    training_volumes: 2000
    width: 32
    size: 24
    steps: 200
    strides: [[8, 5], [16, 5]]
    fields: [[8, 5], [16, 5]]
    sizes: [12, 24]
  lan_fig3: {datasets: [synthetic]}
  lan_fig4: {datasets: [synthetic]}
  lan_fig5: {datasets: [synthetic]}
