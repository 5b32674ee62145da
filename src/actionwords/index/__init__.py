"""The index of a recording: a compact vector for each time step, and which steps were observed."""
