"""Encoding, which turns the local descriptors of a video into one vector.

The methods follow Peng et al. 2014. In shapes, n is the number of descriptors, M their length
before PCA and D their length after it. K is the number of visual words in the codebook, and B the
number of values that an encoder gives for each word.
"""
