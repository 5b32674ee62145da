# Both papers on their own data sets, at their own settings. That is a lot of work and disk:
# docs/papers.md says where to begin. To use a copy that you have, give a data set its `path`.
study: paper
seed: 0
datasets:
  hmdb51: {format: hmdb51, credit: "Kuehne et al. 2011, CC BY 4.0"}
  ucf101: {format: ucf101, credit: "Soomro, Zamir and Shah 2012"}
  ucf50: {format: ucf50, credit: Reddy and Shah 2013}
  hollywood2: {format: hollywood2, credit: "Marszalek, Laptev and Schmid 2009"}
experiments:
  baseline: {features: idt, descriptors: [hog, hof, mbhx, mbhy], encoder: fv, words: 256}
papers: [peng, lan]
