"""Handing the planned jobs to Snakemake, and recording which result files each run uses."""
