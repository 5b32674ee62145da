"""Dense trajectories (Wang et al. 2013) and improved ones (Wang and Schmid 2013).

These extractors track a dense grid of points by optical flow, and describe the appearance and
motion along each track. The improved version (iDT) first removes the camera's motion.
"""
