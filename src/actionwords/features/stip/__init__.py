"""Space-time interest points (Laptev 2005) with HOG and HOF (Laptev et al. 2008)."""
