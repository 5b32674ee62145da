# Fetching and checking data sets.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - filelock=4.2.0
  - numba=0.68.0
  - numpy=2.4.6
  - platformdirs=4.13.0
  - py-opencv=4.13.0=headless*
  - scipy=1.17.1
  - scikit-learn=1.9.1
  - libarchive=3.8.9
  - pooch=1.9.0
  - rarfile=4.2
  - tqdm=4.70.1
