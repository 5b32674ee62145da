# From features to scores.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - filelock=4.2.0
  - libopenblas=0.3.32  # nearest to the one in pip's numpy; 0.3.34 learns other networks
  - numba=0.68.0
  - numpy=2.4.6
  - platformdirs=4.13.0
  - py-opencv=4.13.0=headless*
  - scipy=1.17.1
  - scikit-learn=1.9.1
