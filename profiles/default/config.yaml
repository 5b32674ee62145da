cores: all
# The default scheduler takes longer than most of our jobs.
scheduler: greedy
# Settings and code are in the outputs' names, so an edited rule need not extract again.
rerun-triggers: [mtime]
# Outputs appear whole or not at all, so an interrupted job is safe to repeat.
rerun-incomplete: true
show-failed-logs: true
# After a failure, the jobs that do not depend on it go on.
keep-going: true
