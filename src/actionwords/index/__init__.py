"""The index of a recording: a compact feature vector for each time step of five frames.

The index also says which steps are unusable, because frames are missing or the picture is black.
"""
