"""The link between the plan and Snakemake, and the record that a run leaves behind."""
