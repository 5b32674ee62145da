"""Compiling hot loops with Numba, and the vector instructions that they use."""
