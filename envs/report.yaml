# Tables and figures.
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
  - jinja2=3.1.6
  - markdown-it-py=4.2.0
  - matplotlib-base=3.11.2
  - pandas=3.0.6
  - pillow=12.3.0
  - pyyaml=6.0.3
  - scikit-learn=1.9.1
  - seaborn-base=0.13.2
  - tabulate=0.10.0
