# The papers' main results and claims on the whole of HMDB51, for one workstation:
#
#     ./run headline --configfile config/hmdb51.yaml     # the main results
#     ./run --configfile config/hmdb51.yaml              # those, the claims and the page
#
# docs/papers.md gives the cost of each command, and what this study gives up to keep it low.
# To use a copy of HMDB51 that you have, give the data set its `path`.
study: hmdb51
seed: 0
datasets:
  hmdb51: {format: hmdb51, store: never, credit: "Kuehne et al. 2011, CC BY 4.0"}
experiments:
  baseline: {features: idt, descriptors: [hog, hof, mbhx, mbhy], encoder: fv, words: 256}
# These tables and figures hold the scores behind every claim that one data set can test.
papers:
  [headline, peng_table2, peng_table5, peng_fig5, peng_fig6, peng_fig7, peng_fig8, peng_fig9,
   lan_table1, lan_table2, lan_table3, lan_table4, lan_fig3, lan_fig4, lan_fig5]
targets:
  peng:
    half_precision: true
    max_descriptors_per_video: 2000
    super_words: 256
    super_grid: [64, 256, 512]
    stip_grid: [1000, 8000, 10000]
    idt_grid: [1000, 8000, 20000]
  # The hybrid, which is Peng's main result, keeps every trajectory and the paper's codebooks.
  peng_table5: {max_descriptors_per_video: null, super_words: 512}
  lan: {half_precision: true, max_descriptors_per_video: 2500, training_volumes: 50000}
  # These figures only compare networks with each other.
  lan_fig3: &sweep {max_descriptors_per_video: 250, super_words: 64, codebook_samples: 64000}
  lan_fig4: *sweep
  lan_fig5: *sweep
