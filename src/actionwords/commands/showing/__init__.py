"""Drawing the movie of `actionwords show`: a video with its motion trajectories and labels.

The modules draw the trajectories, captions and timelines, read the user's labels, and write the MP4
file.
"""
