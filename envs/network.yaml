# A pretrained image or video network. For a GPU, put pytorch-gpu in place of pytorch-cpu.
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
  - onnx=1.21.0
  - onnxruntime=1.26.0=*cpu
  - pillow=12.3.0
  - pytorch-cpu=2.10.0  # newer builds need another libabseil than OpenCV does
  - transformers=5.17.0
