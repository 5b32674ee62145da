# The demo: synthetic clips and small codebooks. It shows that everything runs, and no more.
study: demo
seed: 0
datasets:
  synthetic: {format: demo}
  synthetic_multi: {format: demo, multi_label: true}
experiments:
  baseline: {features: idt, descriptors: [hog, hof, mbhx, mbhy], encoder: fv, words: 16}
  histogram: {encoder: vq, words: 128}
  appearance: {descriptors: [hog], words: 16}
papers: [peng]
targets:
  peng:
    words: 128
    super_words: 16
    super_grid: [4, 16]
    stip_grid: [32, 128]
    idt_grid: [32, 128]
