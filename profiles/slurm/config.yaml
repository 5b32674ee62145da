# docs/clusters.md explains this. The settings of profiles/default apply too.
executor: slurm
jobs: 100
# Time for a shared file system to show a node's output.
latency-wait: 60
