from actionwords.machine import memory_limit

# Jobs on this machine share its memory, unless `--resources mem_mb=...` says how much they get.
if jobs.local and "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", int(0.9 * memory_limit() / 1e6))


onstart:
    # Snakemake's limit on job submissions starts a timer for each finished job that never stops,
    # and over hundreds of jobs those take time from the work. On a cluster, `jobs` is the limit.
    workflow.scheduler.job_rate_limiter = None
