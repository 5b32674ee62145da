"""Descriptors learned from the image patches along trajectories (Lan et al. 2015, section 4)."""
