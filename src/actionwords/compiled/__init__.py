"""Compiling the time-critical loops with Numba, and the vector instructions that they use."""
