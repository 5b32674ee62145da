"""The planner, which finds the jobs that a study needs. Planning reads files, and writes none."""
