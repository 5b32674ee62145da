"""Between the plan and Snakemake: what the rules ask, and what a run leaves on record."""
