"""The experiments and conclusions of Peng et al. 2014 and Lan et al. 2015, written as data."""
