"""Dense trajectories (Wang et al. 2013) and improved ones (Wang and Schmid 2013)."""
