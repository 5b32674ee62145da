"""Space-time interest points (Laptev 2005) with HOG and HOF (Laptev et al. 2008).

This extractor (STIP) finds points at which a video changes sharply in both space and time. It
describes each point by histograms of oriented gradients (HOG) and of optical flow (HOF).
"""
