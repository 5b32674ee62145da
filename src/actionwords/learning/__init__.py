"""Descriptors learned from volumes along trajectories (Lan et al. 2015, section 4)."""
