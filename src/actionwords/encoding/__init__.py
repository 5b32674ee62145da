"""From local descriptors to one vector a video. Equations are those of Peng et al. 2014."""
