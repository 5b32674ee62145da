"""What a study runs, as data: recipes, targets, and the jobs that they need."""
