"""From a study to the jobs that it needs. Planning reads files, and writes none."""
