"""One call of the library, for commands.py: python benchmarks/library_calls.py NAME ARGUMENT...

It uses only names that every release since 0.3.0 has.
"""

import sys

import numpy as np

import actionwords

ENCODERS = ["fv", "vlad", "vlad-k", "svc", "vq", "sa", "sa-k", "llc", "omp", "spc", "lcc", "ltc"]


def extract(extractor, *videos):
    for video in videos:
        getattr(actionwords, extractor)().extract(video)


def bag_of_words(videos, descriptors, words, *encoders):
    shape = int(videos), int(descriptors), 96
    generated = list(np.random.default_rng(0).random(shape, np.float32))
    for encoder in encoders or ENCODERS:
        actionwords.BagOfWords(encoder, int(words)).fit_transform(generated)


def one_vs_rest(videos, values):
    rng, labels = np.random.default_rng(0), np.arange(int(videos)) % 10
    vectors = rng.standard_normal((int(videos), int(values)), np.float32)
    vectors += 0.05 * rng.standard_normal((10, int(values)), np.float32)[labels]
    actionwords.OneVsRest().fit(vectors, labels).predict(vectors)


def lop(volumes):
    generated = np.random.default_rng(0).random((int(volumes), 1, 15, 32, 32), np.float32)
    actionwords.LOP(width=32, size=24, steps=100).fit_transform(generated)


def model(method, path, *videos):
    apply = getattr(actionwords.Model(path), method)
    for video in videos:
        apply(video)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
