"""The programs that the Snakemake workflow's rules run, such as `extract`, `encode` and `classify`.

Each is called a stage. It reads its input files, calls the library, and writes one output.
"""
