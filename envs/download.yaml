# Fetching and checking data sets.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - av=17.0.0  # conda-forge's newer builds need FFmpeg 9, and its OpenCV 4 needs FFmpeg 8
  - ffmpeg=8.0.1
  - filelock=4.2.0
  - numba=0.68.0
  - numpy=2.4.6
  - platformdirs=4.13.0
  - py-opencv=4.13.0=headless*
  - scipy=1.17.1
  - scikit-learn=1.9.1
  - libunrar=7.2.5  # the program unrar, since conda-forge has no unar
  - openpyxl=3.1.5
  - pooch=1.9.0
  - rarfile=4.2
  - tqdm=4.70.1
