onstart:
    # Snakemake's limit on job submissions is meant for clusters. It starts a timer for each
    # finished job that never stops, and over hundreds of jobs those take time from the work.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
