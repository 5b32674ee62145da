# Both papers on their own data sets, at their own settings. That takes a lot of time and disk,
# as docs/papers.md shows, so begin with hmdb51.yaml.
# To use a copy of a data set that you have, give the data set its `path`.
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
