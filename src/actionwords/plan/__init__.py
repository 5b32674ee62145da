"""The planner, which finds the jobs that a user's configuration needs. It writes no files."""
